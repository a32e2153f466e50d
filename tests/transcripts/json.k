json:{"t.json" 0:x;read"t.json"}
lines:{"t.jsonl" 0:x;read"t.jsonl"}
/ Records
t:json"[{\"a\":1,\"u\":{\"id\":7,\"at\":\"2024-01-15\"}},{\"b\":\"\\u00e9\",\"a\":2.5,\"u\":null},{\"ok\":true}]"
t
4::'t[]
t~lines("{\"a\":1,\"u\":{\"id\":7,\"at\":\"2024-01-15\"}}";"";"{\"b\":\"\\u00e9\",";"\"a\":2.5}";"{\"ok\":true}")
(json("{\"a\":[1,2],\"b\":1,\"c\":12345678901234567890}";"{\"a\":[],\"b\":\"x\"}"))[]
!json"[{\"a_b\":1,\"a\":{\"b\":2}}]"
write["-";t]
writewith["-";t;.,(`format;`json)]
write["u.jsonl.gz";t];t~read"u.jsonl.gz"
lines("[{\"a\":1},";"{\"a\":2}]")
/ Other documents
json"[1,2.5,null]"
json"[[1,2],[\"a\",{\"b\":null}],3]"
lines("1";"[2,3]")
d:json"{\"name\":\"a\\\"b\",\"tags\":[\"x\",\"\"],\"data\":[{\"n\":1},{\"n\":2}],\"none\":{}}"
writewith["-";d;.,(`format;`json)]
readwith["t.json";`records`types!(`data;`float)]
writewith["-";`a`b!(1 2;3 4);`format`records!(`json;0)]
/ Errors
json"[{\"a\":1},]"
lines("{\"a\":1}";"{\"a\":}")
json"{\"a\":[1,2"
json 1000000#"["
lines"{\"a\":",1000000#"["
json""
write["f.json";(1;{x})]
write["f.json";300,:/1]
