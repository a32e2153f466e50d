/ Upsert a hundredth as many rows as the table has, half of them with new keys. Each run has a new table.
fresh.upsert:{@[accounts;!accounts;copy]}
row.upsert:{upsert[x;1;changes]}

/ The same on a named table, which is changed where it lies.
fresh.upsert_as_write:{name:`$"work",$x; .[name;();:;0]; .[name;();:;fresh.upsert x]}
row.upsert_as_write:{. upsert[x;1;changes]}
