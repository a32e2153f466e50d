/ nulls sort first, and the two zeros are equal
<2 0N -0I 0I 0
<1.5 0n -0i 0 -0.0
>1.5 0n -0i 0 -0.0
/ text sorts by its bytes, whatever its length
x@<x:("pears";"pear";"";"p";"Pear")
x@>x:`ab`abcdefghij`abcdefghi``b
/ a mixed list has one order: numbers, characters, symbols
x@<x:(`a;2.5;"c";1;1 2;3)
<7
/ grouping is exact; matching and finding are tolerant
y:0.3,0.1+0.2
?y
=0n 0.0 -0.0 0n
y?y 1
y _lin,0.3
(y;1 2)?0.3 0.3
(1000#y)?/:y
/ an int is not a float, except to the words
1 2 3?2.0
1 2 _lin 2.0 3.0
in[1 2;2.0 3.0]
/ searching again and again, while the list grows and changes
v:3*!2000
+/{v?x}'!300
v,:1
v?1
v[0]:1
v?1
s:$!500
+/{s?x}'s
s,:,"new"
s?"new"
/ binary search
1 3 3 7 _binl 0N 3 4 0I
1 3 7 _bin 3.0
0.5 1.5 _binl 0 1 2
`b`d _binl`a`c`e
("ab";"cd")_bin"b "
1 2 _bin`a
5 _bin 1
/ deleting
(1;`a;"b";`a)_dv`a
1 2 3 4 _dvl 4 1 9
"abcd"_di 3 0 3
5 _dv 5
/ words
t:([]k:`b`a`b`a;v:2 0N 2 1)
distinct t
asc t
desc 2 0N 5
rank`c``a`c
reverse t
sublist[-3;t]
sublist[3 5;t]
sublist[-1 1;t]
except[t;([]v:,2;k:,`b)]
inter[t;([]k:`a`c;v:1 1)]
except[t;([]k:,`b)]
in[("ab";"cd");"cd"]
raze(t 0 1;t[,3])
where`p`q!2 1
asc`p`q!2 1
/ rows of a matrix sort as their columns do
m:+(100#2 1 1;100#5 9 7 3)
?m@<m
/ An index follows appends, of nulls and of items outside its range too.
ids:3*!600;do[50;ids?1797];ids,:0N -128 9000000000 6;ids?/:0N -128 9000000000 6 7
/ Strings of about a word's length.
words:("abcdefg";"abcdefg\7";"abcdefgh";"abcdefghi";"";,"\0";"abcdefg");(=words;words _lin("abcdefg\7";"abcdefghi";""))
tags:`$'"tag",/:$!600;do[50;tags?`tag599];tags,:``new`tag7;(tags?`;tags?`new;tags?`tag7;tags?`other;tags?7)
