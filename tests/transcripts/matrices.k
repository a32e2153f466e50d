/ A matrix is one vector with the fast paths on and a list of rows with them off, and nothing tells the two apart.
m:4 3#!12
m+10 20 30 40
m*m>5
~m!2
m+\:100 200 300
1 2 3*/:1 2 3 4
1 0 1 1=\:1 0
+/m
-\m
|\|m
+/m%2
-':m
+/'m
|/'m*0N 1 1 1
1!'m
-1!'m>5
5!/:m
1!m
6#m
1_ m
#:'m
+m
m[;1]
m[3 0;]
m[;2 0]
m[1;0 0]
m[;3]
m[4 0;0]
m,,1 2 3
m,,1 2
m,m
/ Writing to it leaves its aliases and the rows taken from it alone.
a:m; r:m 1
m[1;1]:1000; m[2;0]+:1; m[3;2]:2.5
(m;a;r)
/ Reading the same rows often changes nothing either.
+/{a x}'20#0 3
a[0;0]:7; a
/ Ragged rows.
!:'3 0 2 1 0 1 2 3
1 0 2 1 0 1 2 3#'"abcdefgh"
1 0 2 1 0 1 2 3#'1.5
7!'2 3 4 5
~':1 1 2 2 3
,/(1 2;3 4 5;!0;300 400)
,/("ab";"";"cde")
,/(`a`b;,`c;1 2)
/ Stacks and queues.
*|1 2 3
*|(1;"two")
*|!0
*|5
q:(1;"two";3;4); p:q; q:1_ q; q:1_ q; (p;q)
{1_ x}(`a;1;2;3)
/ An atom chooses a whole branch.
v:!5000
#?[1;3;v+1]
_inv 3 3#1+!9
_inv(1 1e-20;1e-20 0.0)
/ Pairs, choices and an int seed for floats.
"abcdefgh",'"x"
?[1 0 1;`a`b`c;`z]
0+/1.5 2.5
