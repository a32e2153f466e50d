string(12;0N;2.5;`tea;`;2031.05.09;"jam")
lower("TEA";"J";`Jam;("ÉCLAIR";"\377A"))
upper`tea``jam
trim(" a b\t";"";"  ")
trim`" tea "
like[("tea";"jam");"t*"]
like[100#`tea`jam`;"*a?"]~100#0 1 0
like[();"*"]
(upper 100#`tea`jam)~100#`TEA`JAM
/ Splitting and joining
split[",";"a,,bc,"]
split["::";("a::b";"")]
split[".";`a.b`c]
join[", ";`tea`jam]
join["-";(("a";"bc");("d";"ef"))]
join["-";()]
{x~join[",";split[",";x]]}",a,,b"
/ Replacing and extracting
ssr[`north_east`south;"_";" "]
extract["([0-9]+)kg";("12kg";"light";"")]
extract["[a-z]+";`A1bc`D2]
/ Mistakes
lower 12
join[",";1 2]
split["";"tea"]
extract["(";"tea"]
fill[`a`b;`c]
fill["ab";"c"]
