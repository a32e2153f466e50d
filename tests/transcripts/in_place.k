/ Writing in place never shows through another name.
whole:!600
tail:100 _ whole
tail[0]:-1
tail,:7
(whole 100;*tail;*|whole;*|tail)
/ A queue's parts share their items until one is written.
queue:!600
queue:1 _ queue
kept:-1 _ queue
queue,:-5
kept,:-6
(-2#queue;-2#kept)
do[2000;queue:1 _ queue;queue,:1+*|queue]
(#queue;*queue;*|queue)
/ Popping a stack of any kind.
stack:(1;2;`a)
saved:stack
stack:-1 _ stack
stack
saved
pairs:40 2#!80
pairs:-1 _ pairs
pairs,:,7 8
-2#pairs
/ A queue of any kind loses its front without moving the rest, and what was saved stays.
mixed:{(x;$x)}'!5
saved:mixed
do[1000;mixed:1 _ mixed;mixed,:,(1+**|mixed;"new")]
mixed[0;1]:"first"
mixed
#saved
lines:$!300
do[297;lines:1 _ lines]
lines,"!"
1 _ 1 _(`a;"b";1;2)
/ The keys of a dictionary follow its changes.
d:.+(`a`b;1 2)
before:!d
d[`c]:3
(before;!d)
d:d _di`a
d[`e]:4
!d
@[{d[`f`g]::(1;2;3)};0;:]
!d
{k:`$"k",$x;if[~k _in!d;d[k]::x]}'100#!70;
(#!d;*|!d;(!d)?`k66)
