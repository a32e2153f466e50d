//! Files as other programs write them, damaged files, and what a write does to the file system.

mod common;

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use common::{Scratch, project_path};
use fastrand::Rng;

/// Raise this to search longer.
fn rounds(usual: usize) -> usize {
    usual * std::env::var("FUZZ_FACTOR").map_or(1, |factor| factor.parse().unwrap())
}

fn fixture(name: &str) -> Vec<u8> {
    fs::read(project_path("tests/files").join(name)).unwrap()
}

fn put(scratch: &Scratch, name: &str, bytes: impl AsRef<[u8]>) {
    fs::write(scratch.path().join(name), bytes).unwrap();
}

/// What a script prints, which must be the same whether fast paths are automatic, off or forced.
fn output(scratch: &Scratch, script: &str) -> String {
    put(scratch, "script.k", script);
    let [usual, others @ ..] =
        ["auto", "off", "forced"].map(|mode| scratch.run(&["--fast-paths", mode, "script.k"], ""));
    assert_eq!((usual.status, usual.err.as_str()), (Some(0), ""));
    for other in others {
        common::assert_same_lines(&usual.out, &other.out, &format!("the fast paths show: {}", other.err));
    }
    usual.out
}

const SAME_TABLE: [&str; 6] = ["snappy", "bare", "int96", "delta", "polars", "duckdb"];

#[test]
fn reads_the_parquet_of_other_writers() {
    let scratch = Scratch::new();
    let mut script = String::from(
        "t:`n`b`f`s`d`p!12#'(1 0N -5000000000;1 0N 0;0.1 0n -2.5;`\"Zoë\"``\"longer than sixteen bytes\"
          2024.01.15 0Nd 1969.12.31;2024.01.15D12:00:00.25 0Np 1960.01.15D12:00:00.25)\n",
    );
    for name in SAME_TABLE {
        put(&scratch, name, fixture(&format!("{name}.parquet")));
        script += &format!("`0:$t~read\"{name}\"\n");
    }
    assert_eq!(output(&scratch, &script), "1".repeat(SAME_TABLE.len()));
}

#[test]
fn maps_parquet_types_or_names_the_column() {
    let scratch = Scratch::new();
    put(&scratch, "t.parquet", fixture("types.parquet"));
    let read =
        |columns| scratch.run(&["-e", &format!("write[\"-\";readwith[\"t.parquet\";.,(`columns;{columns})]]")], "");
    assert_eq!(
        read("`u32`half`money`whole`ms`clock`id`user_id").out.lines().nth(1).unwrap(),
        "4000000000,-1.5,-12.34,7,2024-01-15T12:00:00.250,12:00:00.250,00000000-0000-0000-0000-0000000000ff,7"
    );
    for column in ["`list", "`huge", "`late"] {
        assert!(read(column).err.contains(&format!("column {}: it holds", &column[1..])), "{column}");
    }
}

#[test]
fn reads_a_folder_as_spark_leaves_it() {
    let scratch = Scratch::new();
    let parts =
        [("y=2023/city=a%20b", "int96"), ("y=2024/city=c", "int96"), ("y=__HIVE_DEFAULT_PARTITION__/city=c", "polars")];
    for (folder, source) in parts {
        fs::create_dir_all(scratch.path().join("t").join(folder)).unwrap();
        put(&scratch, &format!("t/{folder}/part-00000.c000.snappy.parquet"), fixture(&format!("{source}.parquet")));
        put(&scratch, &format!("t/{folder}/.part-00000.c000.snappy.parquet.crc"), "crc");
    }
    ["t/_SUCCESS", "t/._SUCCESS.crc", "t/_common_metadata", "t/part-00001.csv"]
        .iter()
        .for_each(|name| put(&scratch, name, ""));
    let script = "t:read\"t\";write[\"-\";(`p`y`city!t`p`y`city)@0 14 35];`0:$t~read\"t/**/*\"";
    let rows =
        "p,y,city\n2024-01-15T12:00:00.250,2023,a b\n1960-01-15T12:00:00.250,2024,c\n1960-01-15T12:00:00.250,,c\n";
    assert_eq!(output(&scratch, script), format!("{rows}1"));

    let mut damaged = fixture("int96.parquet");
    damaged[4..12].fill(0xff);
    put(&scratch, "t/y=2024/city=c/part-00000.c000.snappy.parquet", damaged);
    let complaint = scratch.run(&["-e", "read\"t\""], "").err;
    assert!(
        complaint.contains("t/y=2024/city=c/part-00000.c000.snappy.parquet: column n: it is damaged"),
        "{complaint}"
    );
}

#[test]
fn a_false_size_in_parquet_is_not_allocated() {
    let scratch = Scratch::new();
    let falsified = |sound: &[u8], false_bytes: &[u8]| {
        let mut bytes = fixture("lengths.parquet");
        let at = bytes.windows(sound.len()).position(|window| window == sound).unwrap() + sound.len();
        bytes[at..][..false_bytes.len()].copy_from_slice(false_bytes);
        put(&scratch, "t.parquet", bytes);
        scratch.run(&["-m", "100M", "-e", "read\"t.parquet\""], "").err
    };
    let (page_header, lengths_header) = (b"PAR1\x15\x06\x15", b"\x80\x01\x04");
    assert!(falsified(page_header, b"\xfe\xff\xff\xff\x07").starts_with("wsfull error"));
    assert!(falsified(lengths_header, b"\xff\xff\xff\xff\xff\x7f").starts_with("file error"));
}

#[test]
fn reads_what_kona_saved() {
    let scratch = Scratch::new();
    put(&scratch, "a.K", fixture("kona.K"));
    let value = "(1;2.5;\"c\";`abcdefghij;1 0N;0n 1.5;\"text\";`a``b;();!0;_n;.((`a;1);(`b;2 3)))";
    assert_eq!(output(&scratch, &format!("`0:${value}~1:`a")), "1");
}

#[test]
fn any_format_comes_through_a_pipe() {
    let scratch = Scratch::new();
    let k = env!("CARGO_BIN_EXE_k");
    for format in ["csv", "tsv", "json", "jsonl", "parquet"] {
        let write = format!("writewith[\"-\";`a`b!(1 2;`x`y);.,(`format;`{format})]");
        let pipeline = format!("'{k}' -e '{write}' | '{k}' -e 'write[\"-\";read\"-\"]'");
        let outcome = Command::new("sh").args(["-c", &pipeline]).current_dir(scratch.path()).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&outcome.stdout), "a,b\n1,x\n2,y\n", "{format}");
    }
}

#[test]
fn a_slow_load_shows_progress_on_a_terminal_only() {
    let scratch = Scratch::new();
    let slow = || {
        let mut shell = Command::new("sh");
        let pipeline = "(yes 1,2 | head -99999; sleep 1.1) | \"$0\" -e '#(read\"-\")`c1'";
        shell.args(["-c", pipeline, env!("CARGO_BIN_EXE_k")]).current_dir(scratch.path()).env("TERM", "xterm");
        shell
    };
    let mut terminal = rexpect::session::spawn_command(slow(), Some(30_000)).unwrap();
    let piped = slow().output().unwrap();
    assert_eq!((piped.stdout.as_slice(), piped.stderr.as_slice()), (b"99999\n".as_slice(), b"".as_slice()));
    terminal.exp_regex("reading .* 100%").and_then(|_| terminal.exp_string("99999")).unwrap();
}

#[test]
fn the_last_line_of_a_large_file_decides_types_and_encoding() {
    let scratch = Scratch::new();
    let rows = "1,2,\"two\nlines, \"\"quoted\"\"\",NA\n".repeat(12_000);
    put(&scratch, "t.csv", [b"a,b,c,d\n", rows.as_bytes(), b"NA,x,gr\xf6\xdfer als M\xfcnchen,y\n"].concat());
    let script = "t:read\"t.csv\";write[\"-\";t@0 12000]";
    assert_eq!(output(&scratch, script), "a,b,c,d\n1,2,\"two\nlines, \"\"quoted\"\"\",\n,x,größer als München,y\n");
}

#[test]
fn a_write_keeps_permissions_and_links() {
    let scratch = Scratch::new().with_file("real.csv", "old");
    let path = |name| scratch.path().join(name);
    fs::set_permissions(path("real.csv"), Permissions::from_mode(0o640)).unwrap();
    symlink("real.csv", path("link.csv")).unwrap();
    symlink("new.txt", path("dangling")).unwrap();
    output(&scratch, "write[\"link.csv\";.,(`a;,1)];\"dangling\" 0:\"text\";\"/dev/null\" 6:\"gone\"");
    assert_eq!(fs::read_to_string(path("real.csv")).unwrap(), "a\n1\n");
    assert_eq!(fs::metadata(path("real.csv")).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(fs::read_to_string(path("new.txt")).unwrap(), "text");
}

#[test]
fn a_write_that_runs_out_of_room_leaves_the_old_file() {
    let scratch = Scratch::new();
    output(&scratch, "{x 6:\"old\"}'(\"t.csv\";\"t.parquet\";\"t.json\";\"t.txt\");`t 1:1 2");
    let script = "t:.,(`a;99999 _draw 0)
        `0:{x 1}'(.[write;(\"t.csv\";t);:];.[write;(\"t.parquet\";t);:];.[write;(\"t.json\";t);:]
          @[{\"t.txt\" 6:x};99999#\"a\";:];@[{(,\"t.txt\")6:x};99999#\"a\";:];@[{`t 1:x};t;:];@[{`t 5:x};!99999;:])
        `0:(6:\"t.csv\";6:\"t.parquet\";6:\"t.json\";6:\"t.txt\";5:1:`t;$#!\".\")";
    put(&scratch, "script.k", script);
    let limited = format!("ulimit -f 8; exec '{}' script.k", env!("CARGO_BIN_EXE_k"));
    let outcome = Command::new("sh").args(["-c", &limited]).current_dir(scratch.path()).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&outcome.stdout), "file\n".repeat(7) + &"old\n".repeat(4) + "1 2\n6\n");
}

#[test]
fn a_kill_during_a_write_leaves_the_old_file() {
    let scratch = Scratch::new().with_file("t.csv", "old");
    let mut k = scratch.command(&["-e", "write[\"t.csv\";.,(`a;100000#`$9999#\"a\")]"]).spawn().unwrap();
    let is_written = |entry: fs::DirEntry| entry.metadata().is_ok_and(|facts| facts.len() > 3);
    while !fs::read_dir(scratch.path()).unwrap().flatten().any(is_written) {
        assert_eq!(k.try_wait().unwrap(), None);
    }
    k.kill().and_then(|()| k.wait()).unwrap();
    assert_eq!(fs::read_to_string(scratch.path().join("t.csv")).unwrap(), "old");
}

fn damage(sound: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = sound.to_vec();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..bytes.len());
        match random.u8(..8) {
            0 => bytes.truncate(at + 1),
            1 => bytes.insert(at, sound[random.usize(..sound.len())]),
            2 => bytes[at..].iter_mut().take(4).for_each(|byte| *byte = 0xff),
            3 => bytes[at] = random.choice(*b"\0\x01\x7f\"\n\r, ").unwrap(),
            4 => bytes[at] = random.u8(..),
            _ => bytes[at] ^= 1 << random.u8(..8),
        }
    }
    bytes
}

/// Gives `read` damaged copies of each file. Each must end in a value or a k error, the same on every path.
fn survives_damage(sound: &[Vec<u8>], extension: &str, read: &str) {
    let mut random = Rng::with_seed(4);
    for _ in 0..rounds(1) {
        let (scratch, count) = (Scratch::new(), 300);
        for index in 0..count {
            put(&scratch, &format!("{index}.{extension}"), damage(&sound[index % sound.len()], &mut random));
        }
        let results = output(&scratch, &format!("{{`0:,5:@[{read};($x),\".{extension}\";:]}}'!{count};"));
        let errors = results.lines().filter(|line| line.starts_with("(1;")).count();
        assert!((1..count).contains(&errors), "{errors} of {count} failed");
    }
}

#[test]
fn survives_damaged_parquet() {
    survives_damage(&SAME_TABLE.map(|name| fixture(&format!("{name}.parquet"))), "parquet", "read");
}

#[test]
fn survives_damaged_csv() {
    let row = "1,-2.5,\"a \"\"b\"\",\nc\",2024-01-15 09:30+01:00,\"1,234\",NA,31/01/2024,é\r\n";
    let files = [format!("Title\n\na,b,c,d,e,f,g,h\n{}", row.repeat(5)), "a;b\n1,5;x\n2.000,5;'=y\n".into()];
    survives_damage(&files.map(String::into_bytes), "csv", "read");
}

#[test]
fn survives_damaged_json() {
    let record = "{\"a\":1,\"b\":{\"c\":[1,2.5,{\"d\":null}],\"e\":\"\\u00e9\"},\"f\":\"2024-01-15\",\"g\":true}";
    let files = [format!("[{record},{record}]"), format!("{record}\n").repeat(40)];
    survives_damage(&files.map(String::into_bytes), "json", "read");
}

#[test]
fn survives_damaged_saved_values() {
    let scratch = Scratch::new();
    let value = "(1;`abcdefghij;1 2;0.5 1;\"text\";`a`b;,();.,(`a;1);09:30 10:00;+/;-[;1];*|:;{[a]{a+x}}1)";
    output(&scratch, &format!("`a 1:{value};`b 6:_bd{value}"));
    let saved = |name| [fs::read(scratch.path().join(name)).unwrap()];
    survives_damage(&saved("a.l"), "l", "{1:x}");
    survives_damage(&saved("b"), "bin", "{v:_db 6:x;(v;{*@[x;1 2;:]}'v)}");
}

#[test]
fn any_text_reads_back_from_every_format() {
    let (scratch, mut random) = (Scratch::new(), Rng::with_seed(5));
    let parts =
        ["a", "NA", ",", ";", "\\t", "|", "\\\"", "'", "=", "-", "f(", " ", "\\n", "\\r", "é", "#", "1", "sep="];
    let mut script = String::from("same:{write[x;y];y~read x}\n");
    let mut symbol = |least| {
        let text: String = (0..random.usize(least..4)).map(|_| parts[random.usize(..parts.len())]).collect();
        format!("`\"{text}\"")
    };
    for round in 0..rounds(100) {
        let columns = 1 + round % 3;
        let column = |_| format!("({};{}`x)", symbol(1), (0..1 + round % 5).map(|_| symbol(0)).collect::<String>());
        let table = (0..columns).map(column).collect::<Vec<_>>().join(";");
        script += &format!("t:.{}({table})\n", if columns == 1 { "," } else { "" });
        script += "if[~&/same[;t]'(\"t.csv\";\"t.tsv\";\"t.jsonl\";\"t.parquet\");`0:,5:t]\n";
    }
    assert_eq!(output(&scratch, &script), "");
}
