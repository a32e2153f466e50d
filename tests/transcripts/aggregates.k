/ Aggregate words skip nulls; the verbs do not.
v:3 0N 5 1
(sum v;+/v;min v;&/v;max v;|/v;count v)
(avg v;med v;var v;prd v)
(sums v;mins v;maxs v)
/ Over nothing.
(sum[!0];prd[!0];min[!0];avg[0#0.0];first[0#`];all[!0];any[!0])
/ Pairs with a null are left out whole.
wavg[1 5 3;10 0N 30]
cor[1 2 0N 4;2 4 9 8]
/ Nothing cancels, and no sum wraps on its way to a mean.
var 1e9+2 4 2 4.0
avg 3#9000000000000000000
/ Lists of lists go position by position, and tables column by column.
sum(1 2;3 0N)
avg(1;2.5)
max([]a:1 9;b:`pear`fig)
/ Times keep their type.
(min 2024.03.01 2023.01.05;avg 09:00 10:30;sum 00:30 00:45)
med 2024.01.01D00:00:00.000000001 2024.01.01D00:00:00.000000003
/ What is no number is refused.
sum`a`b
wavg[();""]
quantile[2;1 2 3]
/ In a query, an order may repeat an output, and the leaders of a group need no sort.
t:([]g:`a`b`a`b`a`c;v:5 9 7 1 6 2)
select sum v by g from t order by sum v desc
select sum v by g from t order by 2
exec 2 sublist desc v by g from t
exec 2 sublist asc v%2 by g from t
/ Floats multiply strictly in turn, so a zero is not lost to a later overflow.
z:0.0,3000#10.0
(*/z;prd 0n,z;*/|z)
select prd z by g from([]z;g:3001#0 1)
/ Equal items do not vary, however their mean rounds.
(dev 1000#10.1;svar 3#.1;cor[1000#10.1;!1000];dev 1e15+1000#.125 .375)
select dev p,c:cor[p;i] by g from([]g:3000#1 2 3 4 4;p:3000#10.1 .3 0n 7.7 7.9)
/ An inner product is +/x*y at any length, even where a product wraps to the null.
big:4611686018427387904,50000#1
(big _dot 50001#2;+/big*50001#2;(50000#.5)_dot 50000#3;(0n,big)_dot 1,big)
