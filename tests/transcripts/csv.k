/ Each case is saved as lines, then read.
csv:{"t.csv" 0:x;read"t.csv"}
with:{"t.csv" 0:x;readwith["t.csv";y]}
raw:{"t.csv" 6:x;read"t.csv"}
types:{4::'x[]}
/ One table, as people save it
t:csv("id,name,price";"1,Ann Lee,1234.5";"2,\"Bo, Jr\",-0.25")
t
t~csv("id;name;price";"1;Ann Lee;1.234,5";"2;Bo, Jr;-0,25")
t~csv("id\tname\tprice";"1\tAnn Lee\t1,234.5";"2\tBo, Jr\t(0.25)")
t~csv("sep=|";"id|name|price|";"1|Ann Lee|1234.5|";"2|Bo, Jr|-0.25|")
t~csv("Prices, by name";"";" id , name , price";"1, Ann Lee , 1234.5";",,";"  ";"2, \"Bo, Jr\" ,-.25";"")
t~csv("Prices,,";"id,name,price";"\"1\",\"Ann Lee\",\"1234.5\"";"2,\"Bo, Jr\",-2.5e-1")
t~csv("# saved today";"id,name,price";"1,Ann Lee,1234.5";"2,\"Bo, Jr\",-0.25,,")
t~raw"\357\273\277id,name,price\r\n1,Ann Lee,1234.5\r\n2,\"Bo, Jr\",-0.25"
t~raw"id,name,price\r1,Ann Lee,1234.5\r2,\"Bo, Jr\",-0.25\r"
t~raw"\377\376",,/"id,name,price\n1,Ann Lee,1234.5\n2,\"Bo, Jr\",-0.25\n",\:"\000"
raw"city,note\nM\374nchen,gr\366\337er als K\366ln\n"
/ Quotes
(csv("a,b";"5\" disk,1";"\"two";"lines\",2";"\"say \"\"hi\"\"\",3";"\"Big\" Al,4";"\" kept \",5"))`a
/ Names
!csv(",a,a,a1,";"1,2,3,4,5")
csv("1,2";"3,4")
csv("5.1,rose";"4.9,iris")
csv("2023,2024";"3,4")
(csv(,"a,b"))[]
/ Types are settled by the whole column
types csv(,"a,b,c,d"),(40#,"1,2,3,"),,"1.5,x,007,2024-01-15"
(csv("a,b,c,d";"007,12345678901234567890,9007199254740993,+4930123456";"1,1,0.5,+1"))[]
csv("a,b";"TRUE,inf";"false,NaN";",1")
csv("a,b,c,d";"15 Jan 2024,31/01/2024,1/31/2024,03/04/2024";"\"March 3, 2024\",01/02/2024,2/1/2024,04/05/2024")
csv("a,b,c";"2024-01-15T09:30:00.5Z,2024-01-15,2:05 PM";"2024-01-15 09:30+01:00,15.01.2024 10:00,09:30:01")
types csv("a;b";"1,234;1.234";"5,678;2.5")
(csv("a;b";"1,5;1.234";"2;5.678"))[]
(csv("a;b";"1,234;x";"5,678;y"))[]
/ Nulls
(csv("n,country";"1,NA";"2,"))[]
(csv("n,country";"NA,NA";"2,\"NA\"";"n/a,x"))[]
(with[("n,country";"NA,NA";"2,x");.,(`columns;`country)])[]
(csv("a";"1";"";"3";""))[]
(with[("a,b";"-999,-";"1,NA");.,(`nulls;("-999";,"-"))])[]
/ Options
(with[("a,b,c";"007,$5,x");.,(`types;`int`float`string)])[]
with[("day,n";"03/04/24,1");.,(`types;.,(`day;"%m/%d/%y"))]
with[("junk";"a b c";"1 2");`skip`separator`ragged!(1;" ";1)]
with[("x,y";"z,w");.,(`header;0)]
/ Rows of units and totals are kept and remarked on, unless drop says what to do
sheet:("item,weight,price";",kg,$";"nail,0.5,2";"bolt,1.5,3";"";"Total,2,5";"")
csv sheet
with[sheet;.,(`drop;1 -1)]
#(with[sheet;.,(`drop;0)])`item
with[("a,b";"1,2";"Source: a survey";"(provisional)");.,(`drop;-2)]
with[("a,b";"1,2");.,(`drop;5 -5)]
(csv("name,n";"Shell,NaN";"BP,1";"Eni,2";"Total Energies,3"))`n
(csv("n,name";"-,Shell";"1,BP";"2,Eni"))`n
/ Errors
csv("a,b,c";"1,2,3";"\"x";"y\",2")
csv("a,b";"1,2";"1,2,3")
csv("a,b";"1,\"open";"2,3")
csv("a,b";"1,\"open";"2,\"x\"")
with[("a,b";"1,2";"3,x");.,(`types;"II")]
with[("a";"03/04/2024");.,(`types;`date)]
with[("price,b";"1,2");.,(`columns;`prise)]
with[("a,b";"1,2");.,(`seperator;",")]
raw""
raw"PK\003\004"
read"missing.csv"
/ Writing
u:`n`f`s`d`p`t!(1 0N -3;0.1 0n 1e300;`"a,b"``" \"q\"";2024.01.15 0Nd 1999.12.31;2024.01.15D09:30:00.000001 0Np 1969.12.31D23:59;09:30 0Nt 25:00:00.5)
write["-";u]
write["u.csv";u];u~read"u.csv"
write["u.TSV.gz";u];u~read"u.TSV.gz"
writewith["-";`a`b!(1.5 0n;`NA`x);`separator`decimal`nulls!(";";",";"NA")]
v:.,(`s;`"=1+1"`"'=x"`"+cmd|' /C calc'!A0"`"@SUM(A1)"`"-5"`"+1 (555) 123"`"@ann"`"'tis")
write["-";v]
write["v.csv";v];v~read"v.csv"
write["u.csv";`a`b!(1 2;(3;4 5))]
u~read"u.csv"
write["u.xlsx";u]
write["u.csv";1 2 3]
