/ Format
$305
$3.0
$(0N;0n;-0I;`;"q";_n)
$(1 20;(`tea;"jam");2031.05.09)
$(+;{x*2})
$0#`
/ Widths: stars when the text does not fit
7$-305
-7$`tea`toast
2$("jam";"up")
3 5$9
3 -5$(9;"ab")
1 2$1 2 3
/ Decimals and exponents
9.3$2 -0.0626 0n 0i
0.2$12.345678
-9.2$12345.678 0.00012
4.2$100
/ Form: text that spells nothing is null
0$("81";" -4 ";"+007";"";"8.5";"tea";"0I";"99999999999999999999")
0.0$("8.5";"-1e3";".5";"";"tea";"-0i")
`$("tea";("jam";"a b"))
(0;0.0;`)$("10";"20";"30")
0Nd$("2031.05.09";"2031-05-10";"soon")
{}$"6*7"
`$12
/ Casts
`int$2.5 -2.5 2.4 0n 1e30
`float$(1;2.5;0N;"4")
`int$`"12"`
`int$("12";"tea")
`int$(1;{x})
`symbol$(7;`tea;"jam";0N;2.5)
`symbol$10 20 10 0N
`int$()
`whole$2.5
/ Parts of times
p:2031.05.09D14:45:30.250 1969.12.31D23:59:59 0Np
`year`mm`dd`weekday`hh`uu`ss$\:p
`date`month`week`time`minute`second$\:p
`int$1970.01.03 0Nd
`date$2 0N
`timestamp$2031.05.09
`timestamp$("2031-05-09T14:45:00+02:00";"2031-05-09 14:45";"2031.05.09")
`hh$2031.05.09
`year$7
`date$09:15
s:($!300),(,""),300#("to";"be");(s~$`$s;(`$s)~{`$x}'s)
(?`$100#,"";?`$100#,"one";?0$100#`$("12";"x"))
