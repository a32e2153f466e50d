x:4 0N 9 2 0N 0N 7
deltas x
ratios 2 5 0N 4
differ x
differ(1 2;1 2;"ab";"ab";3)
fills x
(prev x;next x;xprev[-3;x];xprev[9;x])
/ Windows skip nulls
msum[2;x]
mavg[2;x]
mmin[2;x]
mmax[2;x]
ema[.5;x]
msum[0I;1 0 1 1]
msum[3;100 100 100 100]
/ A huge item harms only the windows that hold it
msum[2;1e30 1 2 0i 3 4]
/ Other types
prev`a`b`c
fills``a``b
(prev("tea";"jam");fills("";"tea";"";"jam"))
deltas 2031.05.09 2031.05.12
deltas 09:00 09:30 11:00
mmax[2;2031.05.09 2031.05.01 2031.04.01]
mavg[2;00:10 00:20]
msum[2;(1;2.5;3)]
deltas(1 10;3 30;6 60)
prev([]a:1 2;b:`x`y)
(deltas 5;prev 5;deltas[!0];mavg[2;!0];differ[0#`])
/ Each run is taken alone
runs:(0 3 3 5)_ 1 0N 4 0N 2 5 7
(deltas'runs)~{deltas x}'runs
groups:(200#1 0N 4 0N 2 5 7)@=200#!40
{(x'groups)~{[f;g]f g}[x]'groups}'(deltas;ratios;differ;prev;next;fills;xprev[2];msum[3];mavg[2];mmin[2];mmax[9];ema[.3])
/ Mistakes
msum[0;1 2]
msum[1.5;1 2]
mavg[2;`a`b]
ema[2;1 2]
/ Rounding
round[1;0.25 -0.25 -0.04 0n 1e300]
round[-1;15 -15 14 0N]
round[0 1 2;3.14159]
round[2;`a]
ema[0;1 0i 3]
/ A running greatest keeps the sign of each zero, however long the vector.
zeros:(200003#-1 1 1 -1 -1 1 -1)%0i
{(5:|\x)~5:{if[0;x:0];x|y}\x}'(zeros;1 _ zeros;2 _ zeros;3 _ zeros)
