/ Times a workload's rows and checks their answers, at the request of tests/bench/run.py.
/ A workload defines each row as a function, row.name. If it also defines fresh.name, that makes the
/ row's argument anew for every run, off the clock, so that no run finds an index that another built.
row:fresh:.()

/ Data comes from a formula that every peer computes exactly: its products stay under 2^53.
prime:67108859
hash:{[seed;i] h:(seed+40499*i)!prime; (seed+h*h)!prime}

now:{86400*_T}
copy:{||x}
reply:{`0:(,/" ",'$x),"\n"}

timeplain:{[f;runs] start:now[]; do[runs;f[]]; now[]-start}
timefresh:{[f;inputs] i:-1; start:now[]; do[#inputs;f inputs i+:1]; now[]-start}
time:{[name;runs] reply 1#(:[name _in !fresh;timefresh[row name;fresh[name]'!runs];timeplain[row name;runs]])}

/ One run: its seconds and its result.
once:{[name] input:(:[name _in !fresh;fresh[name]0;0]); start:now[]; result:row[name]input; (now[]-start;result)}

/ The count, and the sums of the positive and of the negative items, weighted by position.
weigh:{w:1.0+(!#x)!97; (#x;+/w*0|x;+/w*0&x)}
checksum:{:[@x;checksum[,x]; 0=#x;0 0 0; 0=4:x;(weigh@#:'x),checksum[,/x]; -3=4:x;weigh _ic x; -4=4:x;weigh names?/:x; weigh x]}

answer:{[name;anyorder] r:once name; reply r[0],checksum[:[anyorder;r[1]@<r 1;r 1]]}

/ A table is handed over as a file. A row that writes a file gives its path instead of a table.
answerfile:{[name;path] r:once name; :[5=4:r 1;write[path;r 1];path:r 1]; reply(r 0;path)}
