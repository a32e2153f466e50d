/ One verb at a time, on the data of arrays.k.
places:v!n
few:n&1000
set:?few#v!2000
edges:(!few)*_ prime%few
rows:(2;_ n%2)#a
cuts:&0=(!n)!10
pieces:1_(,_n),cuts _ a                  / each a vector of its own, as the peers have them
numbers:(_ n%10)#u                       / written out, these are about n characters
digits:$numbers

row.add_ints:{a+b}
row.multiply_ints:{a*b}
row.add_floats:{p+q}
row.divide_floats:{p%q}
row.mod:{u!7}
row.floor:{_ p}
row.compare_ints:{a<b}
row.compare_floats:{p<q}
row.sum_ints:{+/a}
row.sum_floats:{+/p}
row.max_floats:{|/p}
row.scan_sum:{+\a}
row.scan_max:{|\u}
row.where:{&mask}
row.compress:{a@&mask}
row.gather:{a places}
row.grade_ints:{<u}
row.grade_floats:{<p}
row.grade_symbols:{<sym}
row.sort_ints:{u@<u}
row.sort_floats:{p@<p}
row.sort_symbols:{sym@<sym}
row.group:{=key}
row.distinct:{?id}
row.member:{a _lin x};                   fresh.member:{copy set}
row.find:{x?/:a};                        fresh.find:{copy set}
row.bins:{edges _binl u}
row.amend:{@[a;places;+;1]}
row.reverse:{|p}
row.flip:{+rows}
row.raze:{,/pieces}
row.cut:{cuts _ a}
row.search_text:{text _ss"abc"}
row.format:{$numbers}
row.parse:{0$digits}
row.exp:{_exp p}
row.log:{_log p}
