{x,y}'[1 2;0]
{x+y}'1 2
1 2,'3 4 5
1 2{x-y}\:10
10{x-y}/:1 2
{x-y}':1 4 9
7{x-y}':1 4 9
({x+y}/1 2 3;10{x+y}/1 2 3;{x+y}/5;{x+y}/!0;+/();*/())
10{x+y}\1 2 3
{x+y*z}\[0;1 2;10]
3{x,#x}/()
(100>){x*3}\1
{_ x%2}\20
-1{x}/0
next:1 2 0;next\0
0(0 1;1 0)\1 1 0
max\3 1 4
/ Each gives the same answers whether or not it runs on the whole vector.
n:!60
+/{:[x!2;1+3*x;_ x%2]}'n
4:{:[x!2;x;0.5]}'n
+/{a:x*x;a-x}'n
half:{x%2};+/{half[x]+half y}'[n;1]
+/{100!x}'1+n
+/{5}'n
+/{n x}'|n
{n x+1}'n
#{x+1 2}'n
+/{x*y}':n
seen:0;+/{seen+:1;x}'n;seen
/ So do chains of verbs on long vectors.
a:!5000;b:a!7
(+/a*b+1;+/a@&b>4;#a@&b>9;|/2*!5000;avg a-b)
+/'a@=b
#:'=b
5#b@>b
(a+1)+1 2
(a*2)+`x
a@&5001#1
spread:{d:x-avg x;_sqrt(+/d*d)%#x};spread a
c:a;+/(c[0]:9)+c*2
/ A monad has no argument to hold fixed, so each right is each
{x*2}'/:(1 2;,3)
/ A projection's missing arguments may be anywhere.
f:{[a;b;c;d]a,b,c,d}
f[1;;3;4]'7 8
f[;;3;4]'[5 6;7 8]
f[;2;;4]'[5 6;7 8]
f[1;;;4]/7 8 9
f[;2]'[5 6;7;8]
f[;;;0]/[1;2 3;4 5]
(3 3#!9)./:(0 1;2 2;1 0)
(3 3#!9)./:2 2#0 1 2 3
3#'1 _'0 2 5 _"abcdefghij"
-3#'1 _'0 2 5 _"abcdefghij"
(2 2 3 _vs 11;2#3 _!9;4#7 _!9;-2#3 _!9;2#-3 _!9;2#3 _"a")
