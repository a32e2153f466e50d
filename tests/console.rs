//! The console as a person meets it: through a pseudo-terminal, read off an emulated screen.

#![cfg(unix)]

mod common;

use std::io::{Read, Write};
use std::process::Command;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use common::Scratch;
use rexpect::process::PtyProcess;

/// The size of the emulator's default screen.
const COLUMNS: u16 = 80;
const LINES: u16 = 24;
const PATIENCE: Duration = Duration::from_secs(30);
const UP: &str = "\x1b[A";
const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";
const CTRL_R: &str = "\x12";

struct Terminal {
    process: PtyProcess,
    keyboard: std::fs::File,
    output: Receiver<Vec<u8>>,
    emulator: vt100::Parser,
}

impl Terminal {
    fn open(scratch: &Scratch) -> Self {
        Self::with_environment(scratch, &[])
    }

    fn with_environment(scratch: &Scratch, variables: &[(&str, &str)]) -> Self {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("stty cols {COLUMNS} rows {LINES}; exec \"$0\""), env!("CARGO_BIN_EXE_k")]);
        command.current_dir(scratch.path()).env("TERM", "xterm").env("K_HISTORY", "history").env_remove("NO_COLOR");
        command.envs(variables.iter().copied());
        let mut process = PtyProcess::new(command).unwrap();
        process.set_kill_timeout(Some(1000));
        let (mut screen, (sender, output)) = (process.get_file_handle().unwrap(), channel());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = screen.read(&mut buffer)
                && sender.send(buffer[..count].to_vec()).is_ok()
            {}
        });
        let keyboard = process.get_file_handle().unwrap();
        let mut terminal = Self { process, keyboard, output, emulator: vt100::Parser::default() };
        terminal.expect("Kolumn");
        terminal
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    fn wait_until(&mut self, what: &str, is_so: impl Fn(&vt100::Screen) -> bool) -> &mut Self {
        let deadline = Instant::now() + PATIENCE;
        while !is_so(self.emulator.screen()) {
            match self.output.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(bytes) => self.emulator.process(&bytes),
                Err(_) => panic!("waited for {what:?} on this screen:\n{}", self.text()),
            }
        }
        self
    }

    /// Waits until the screen has `text` and the line editor is reading, which is when it takes pastes.
    fn expect(&mut self, text: &str) -> &mut Self {
        self.wait_until(text, |screen| screen.contents().contains(text) && screen.bracketed_paste())
    }

    fn text(&self) -> String {
        self.emulator.screen().contents()
    }

    fn is_plain(screen: &vt100::Screen) -> bool {
        let mut cells = (0..LINES).flat_map(|line| (0..COLUMNS).filter_map(move |column| screen.cell(line, column)));
        cells.all(|cell| cell.fgcolor() == vt100::Color::Default && !cell.bold() && !cell.inverse())
    }
}

#[test]
fn evaluates_survives_errors_and_exits() {
    let scratch = Scratch::new();
    let mut terminal = Terminal::open(&scratch);
    terminal.press("a:6*7;a+`x\r").expect("type error").press("a\r").expect("\n42\n").press(CTRL_D);
    std::assert_matches!(terminal.process.wait().unwrap(), rexpect::process::WaitStatus::Exited(_, 0));
}

#[test]
fn input_may_span_lines_or_be_pasted() {
    let scratch = Scratch::new();
    let mut terminal = Terminal::open(&scratch);
    terminal.press("{\r\tx*3}41\r").expect("\n123\n");
    terminal.press("\x1b[200~t:([]p:400 56)\nexec sum p\n  from t\x1b[201~\r").expect("\n456\n");
}

#[test]
fn lines_typed_ahead_all_run() {
    let scratch = Scratch::new();
    Terminal::open(&scratch).press("a:100\ra+:20\ra+3\r").expect("\n123\n");
}

#[test]
fn history_outlasts_the_console_and_can_be_searched() {
    let scratch = Scratch::new();
    Terminal::open(&scratch).press("111*3\r").expect("333").press("222*2\r").expect("444");
    Terminal::open(&scratch).press(UP).press("\r").expect("444").press(CTRL_R).press("111\r").expect("333");
}

#[test]
fn tab_completes_names_words_columns_commands_and_paths() {
    let scratch = Scratch::new().with_file("my prices.csv", "unit_cost\n321\n");
    let mut terminal = Terminal::open(&scratch);
    terminal.press("inventory:read\"my p\t\";7*7\r").expect("read\"my prices.csv\"").expect("49");
    terminal.press("exec sum unit_\t from inve\t\r").expect("\n321\n");
    terminal.press("1+inventory.un\t\r").expect(",322");
    terminal.press("rever\t 5 6\r").expect("\n6 5\n");
    terminal.press("\\c\t\t").expect("\\cd");
}

#[test]
fn ctrl_c_stops_a_computation_or_drops_a_line() {
    let scratch = Scratch::new();
    let mut terminal = Terminal::open(&scratch);
    terminal.press("kept:789;`0:\"go\",\"ing\\n\";while[1;]\r");
    terminal.wait_until("going", |screen| screen.contents().contains("going"));
    terminal.press(CTRL_C).expect("interrupt error").press("1+").expect("  1+").press(CTRL_C);
    terminal.expect("1+\n").press("kept\r").expect("\n789\n");
}

#[test]
fn the_line_is_coloured_unless_colour_is_refused() {
    let scratch = Scratch::new();
    Terminal::open(&scratch).press("(1+\")\")").wait_until("a coloured line with its bracket matched", |screen| {
        let cell = |column| screen.cell(screen.cursor_position().0, column).unwrap();
        cell(2).inverse() && cell(3).fgcolor() != vt100::Color::Default
    });
    let mut terminal = Terminal::with_environment(&scratch, &[("NO_COLOR", "1")]);
    terminal.press("([]a:1 2)\r").expect("2 rows").press("1+`a\r").expect("type error").press("(1+2)").expect("(1+2)");
    assert!(Terminal::is_plain(terminal.emulator.screen()));
}

#[test]
fn output_fits_the_screen() {
    let scratch = Scratch::new();
    let mut screens = String::new();
    for (source, last) in [
        (
            "n:1000000;([]id:!n;p:n#1.5 -20.25 0n;city:n#`Oslo`\"東京\";note:n#(\"a\\033[2J\";90#\"x\"))",
            "1,000,000 rows",
        ),
        ("(`$\"column\",/:$!30)!30#,1 2", "more columns"),
        ("!1000000", "1,000,000 ints"),
        ("100#(!100;\"ab\")", "100 items"),
        ("60{(x;x)}/1", "2 items"),
    ] {
        screens += Terminal::open(&scratch).press(source).press("\r").expect(last).text().trim_end();
        screens += "\n================\n";
    }
    insta::with_settings!({ snapshot_path => "transcripts", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!("screens", screens.replace(env!("CARGO_PKG_VERSION"), "x.y.z"));
    });
}

#[test]
fn a_suspended_function_shows_its_locals() {
    let scratch = Scratch::new();
    let mut terminal = Terminal::open(&scratch);
    terminal
        .press("\\e 1\r")
        .expect("\\e 1\n")
        .press("{inner:x*x;inner+`a}25\r")
        .expect("\n> ")
        .press("inner\r")
        .expect("\n625\n");
    terminal.press("\\\r").expect("> \\\n").press("inner\r").expect("value error");
}
