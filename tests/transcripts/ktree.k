a.b.c:1;a
\d a
b.c+1
up:{.k.top::x;_d}
\d ^
(top;a.up 5;_d)
\v a
`a"b.c+10"
top.x:1
/ Attributes survive assignment.
top..h:`help;top:6;top.
/ A dependency is recomputed when read, once for each change.
runs:0;w:1;v..d:"runs+:1;w*10";u..d:"v+1"
(u;u;v)
w:2
\i
u
runs
p..d:"q+1";q..d:"5";p
/ A trigger runs after each assignment, and does not set itself off.
log:();s:1 2 3;s..t:"log,:,(_v;_i);s[0]:0"
s[2]:9;s:7 8;(s;log)
s..t:"";s:1;#log
/ Commands
\p 3
%3
\p
\p many
\r 7
x:3 _draw 100
\r 7
x~3 _draw 100
4:."\\t:3 +/!10"
"lib.k"0:("\\d .lib";"twice:{2*x}";"twice 4";"\\";"not k (")
\l lib
(_d;.lib.twice 5)
"self.k"0:,"\\l self.k";@[.:;"\\l self";:]
\l missing
\echo from the shell
/ A long chain of dependencies.
link0:0;{."link",($x+1),"..d:\"1+link",($x),"\""}'!3000;link3000
link0:5;link3000
