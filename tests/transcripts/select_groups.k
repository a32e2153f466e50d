catch:([]boat:`Tern`Gull`Tern`Gull`Tern`Skua;fish:`cod`cod`hake`cod`cod`hake;kg:40 25 10 35 60 5;price:3 3.5 5 2.5 3 6)
/ Groups come in order of first appearance
select mean:avg price,sum kg,count i by boat from catch
select sum kg by boat,fish from catch
select sum kg by boat from catch order by boat
select sum kg by fish from catch where boat=`Tern
select count i by heavy:kg>30,price:2 xbar price from catch
select by boat from catch
exec sum kg by boat from catch
/ Arithmetic on aggregates, and aggregates of two columns
select range:(max kg)-min kg,fit:(kg cor price)^2,takings:kg wsum price,kg cov price by boat from catch
select total:sum kg,tonnes:total%1000 by boat from catch
select each:kg,most:max each by boat from catch
select kg:sum kg,most:max kg by boat from catch
/ An aggregate of an aggregate is itself, and one beside a column meets each row of its group
select total:sum kg,again:max total,share:kg%total by boat from catch
/ min and max of two arguments go item by item
select capped:min[kg;30] from catch
select capped:min[kg;30],least:min[sum kg;count kg] by boat from catch
/ Lists make nested columns
select kg by boat from catch
ungroup select best:2 sublist desc kg by boat from catch
select from catch where kg=(max;kg)fby boat
/ The k spellings
select total:+/kg,n:#kg,mean:{(+/x)%#x}kg,latest:*|kg,kinds:#?fish by boat from catch
/ A variable as long as the table stands for a column
week:1 1 1 2 2 2
select sum kg by week from catch
{[day]select sum kg by day from catch}week
select sum kg by week from catch where fish=`cod
ice:2 1 1 2 3 1
select sum ice by boat from catch
select sum ice by boat from catch where kg>20
short:1 2 3
select sum kg by short from catch
select sum short by boat from catch
select n:count short,kinds:count distinct ice by boat from catch
/ What reads no column is a plain value, and is computed once
select a:sum[!4],b:count[!4],c:sum 1 2 3,d:sum 7,e:sum(,7) by boat from catch
calls:0;counted:{calls+:1;x}
exec sum kg+counted 1 by boat from catch
calls
/ Ties in an order go to the group that came first
select count i by fish,price from catch order by n desc limit 3
/ No groups
meta select sum kg,avg price,first fish by boat from catch where kg>99
/ Null is a key like any other, and aggregates skip nulls
gaps:([]site:`a``a``b;depth:4 0N 0N 9 0N)
select count depth,sum depth,avg depth,min depth,med depth,last depth,k:+/depth by site from gaps
select from gaps where depth<5
select from gaps where{x<5}depth
select from gaps order by depth desc
/ A least or greatest zero has no sign, whichever came first.
z:([]g:1 1 2 2;v:(-0.0;0.0;0.0;-0.0))
select low:1%min v,high:1%max v by g from z
/ An atom chooses a whole branch, for the table or for a group.
select a:count ?[1;7;v],b:count ?[first g=1;7;v] by g from z
/ A lambda is the same on all groups at once as on each, though it leaves some of them empty.
y:([]g:1 2 1 2 1;v:5 -1 9 -4 7;s:("pear";"fig";"";"lime";"plum"))
select up:{+/x@&x>0}v,top:{max x where x>0}v,best:s@*>v,at:v?max v,least:min s,most:max s by g from y
update before:prev s,after:next v,place:rank v by g from y
/ Buckets of either sign, and a null one.
select n:count i by 01:00 xbar p from([]p:1969.12.31D23:30 1970.01.01D00:10 0Np 2200.01.01D05:59 1969.12.31D23:00)
