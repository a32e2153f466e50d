fresh:([]id:1 2 3;plant:`fern`moss`ivy;cm:30 2 85.0)
/ By value the table is untouched; by name it changes
update cm:cm+1 from fresh
pots:fresh;update cm:cm+1 from`pots
pots
fresh
update cm:{x*2}cm from fresh where plant=`moss
update cm:0 from fresh where id>1
update tall:1,note:`climbs from fresh where cm>50
update id:cm,cm:id from fresh
/ By group, an atom spreads and a list goes back in place
update tallest:max cm,sofar:sums cm by odd:id mod 2 from fresh
update tallest:max cm by odd:id mod 2 from fresh where cm<50
/ insert takes a row, columns, a dictionary or a table
insert[fresh;(4;`reed;120.0)]
insert[fresh;(4 5;`reed`rush;120 60.0)]
insert[fresh;`cm`plant`id!(9.0;`thyme;6)]
insert[fresh;`id`plant!(7;`seed)]
insert[fresh;([]cm:5 6.0;id:8 9;plant:`sage`mint)]
insert[`pots;(4;`reed;120)]
/ upsert changes the rows whose keys it knows
upsert[fresh;1;(4;`reed;120.0)]
upsert[fresh;1;(2;`lichen;0.5)]
upsert[fresh;1;`plant`cm`id!(`lichen;0.5;2)]
upsert[fresh;1;`cm`id`plant!(90 14.0;3 10;`ivy`flax)]
upsert[`pots;2;(4;`reed;125)]
pots
upsert[fresh;0;(4;`reed;120.0)]
/ delete
delete from fresh where cm>10
delete id,cm from fresh
delete from`pots where id in 1 2
pots
meta delete from fresh
/ A change that fails leaves the table as it was
pots:fresh
update id:0,plant:7 from`pots where cm>10
update id:0,cm:1 2 from`pots
pots~fresh
/ A new column of strings is empty strings, even if no row is picked or matched.
named:([]id:1 2;name:("ann";"bob"))
(update copy:upper name from named where id>5)`copy
lj[`id;named;select from named where id>5]`name_right
