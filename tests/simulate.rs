//! `qddot simulate` as a user meets it: files, pipes, logs and pictures.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

const SPRING: &str = r#"
# A <b>mass</b> & a spring.
name = "</title></script><script>alert(1)</script>"
coordinates = { x = 1 }
inputs = { F = 0 }
energy = { kinetic = "x'^2/2", potential = "abs(k)*x^2/2" }
generalized_forces = { x = "F" }

[parameters]
k = 1 # <img src=x>
"#;

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("spring.toml", SPRING);
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_qddot"));
        command.current_dir(self.0.path()).args(["simulate", "spring.toml"]).args(arguments.split_whitespace());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Standard output and standard error of a run that ends with `status`.
    fn run(&self, arguments: &str, status: i32) -> (String, String) {
        let Output { status: found, stdout, stderr } = self.command(arguments).output().unwrap();
        let (stdout, stderr) = (String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap());
        assert_eq!(found.code(), Some(status), "{arguments}: {stderr}");
        (stdout, stderr)
    }
}

#[test]
fn csv_and_json_hold_the_same_rows() {
    let folder = Folder::new();
    let (csv, remark) = folder.run("--until pi --every 1", 0);
    assert!(csv.starts_with("t,x,x',F,energy\n0,1,0,0,0.5\n1,0.54030230"), "{csv}");
    assert!(remark.contains("energy is conserved to within") && remark.lines().count() == 1, "{remark}");
    let json: serde_json::Value = serde_json::from_str(&folder.run("--until pi --every 1 --json", 0).0).unwrap();
    let rows: Vec<Vec<f64>> =
        csv.lines().skip(1).map(|row| row.split(',').map(|x| x.parse().unwrap()).collect()).collect();
    assert_eq!(serde_json::from_value::<Vec<Vec<f64>>>(json["rows"].clone()).unwrap(), rows);
    assert_eq!((rows[4][0], json["status"].as_str()), (std::f64::consts::PI, Some("finished")));
    assert_eq!(folder.run("--until 0", 0).0.lines().count(), 2);
}

#[test]
fn bad_options_are_refused_before_any_row() {
    let cases = [
        ("--until -1", "cannot end"),
        ("--until x", "cannot depend on `x`"),
        ("--until 1/0", "--until"),
        ("--every 0", "positive"),
        ("--every 1e-300", "rows"),
        ("--tolerance nan", "1e-14"),
        ("--dt 0.1", "--every"),
        ("--method rk4", "--dt"),
        ("--method rk4 --dt 1e-30", "--max-steps"),
        ("--stop-when x", "comparison"),
        ("--stop-when xx<0", "`x`"),
        ("--sweep k=1:2", "FROM:TO:COUNT"),
        ("--sweep kk=1:2:3", "`k`"),
        ("--sweep k=1:2:0.1", "count"),
        ("--sweep k=1:2:3 --sweep k=1:2:3", "twice"),
        ("--sweep k=1:2:1e6 --sweep x=1:2:1e6", "limited"),
        ("--plot spring.toml", "replace"),
        ("--plot a.png", ".svg"),
        ("--report missing/a.html", "cannot write"),
        ("--plot a --report ./a", "two outputs"),
        ("--longest-step 0", "positive"),
        ("--longest-step 1e-30", "--max-steps"),
    ];
    let folder = Folder::new();
    for (arguments, words) in cases {
        let (rows, error) = folder.run(arguments, 2);
        assert!(rows.is_empty() && error.contains(words), "{arguments}: {error}");
    }
    assert_eq!(folder.names(), ["spring.toml"]);
    folder.write("run.partial.csv", "t,F\n0,0\n1,1\n");
    assert!(folder.run("--inputs run.partial.csv -o run.csv", 2).1.contains("which is an input"));
}

#[test]
fn a_failed_run_keeps_its_rows_apart_from_an_earlier_file() {
    let folder = Folder::new();
    folder.write("run.csv", "earlier");
    let (_, error) = folder.run("--set F=sqrt(1.5-t) --every 0.4 -o run.csv --plot run.svg", 1);
    assert!(error.contains("at t = 1.5: sqrt(") && error.contains("run.partial.csv"), "{error}");
    assert_eq!((folder.read("run.csv").as_str(), folder.read("run.partial.csv").lines().count()), ("earlier", 5));
    assert_eq!(folder.names(), ["run.csv", "run.partial.csv", "run.partial.svg", "spring.toml"]);
}

#[test]
fn a_closed_pipe_ends_a_long_run_quietly() {
    let folder = Folder::new();
    let mut child = folder.command("--until 1e8 --every 0.01").spawn().unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "t,x,x',F,energy");
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), &ended.stderr[..]), (Some(0), &b""[..]));
}

#[cfg(unix)]
#[test]
fn an_interrupt_or_a_full_disk_leaves_an_earlier_file_as_it_was() {
    let folder = Folder::new();
    folder.write("run.csv", "earlier");
    let child = folder.command("--until 1e8 --every 0.01 -o run.csv").spawn().unwrap();
    let has_rows = |name: &String| {
        name.starts_with('.') && fs::metadata(folder.0.path().join(name)).is_ok_and(|file| file.len() > 0)
    };
    while !folder.names().iter().any(has_rows) {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(130));
    assert!(folder.read("run.partial.csv").ends_with('\n'));

    // A limit on the size of files fails a write just as a full disk does.
    let limited = "trap '' XFSZ; ulimit -f 8; exec \"$0\" simulate spring.toml -o run.csv";
    let mut command = Command::new("sh");
    let ended =
        command.current_dir(folder.0.path()).args(["-c", limited, env!("CARGO_BIN_EXE_qddot")]).output().unwrap();
    assert!(ended.status.code() == Some(2) && String::from_utf8_lossy(&ended.stderr).contains("cannot write run.csv"));
    assert_eq!(folder.read("run.csv"), "earlier");
    assert_eq!(folder.names(), ["run.csv", "run.partial.csv", "spring.toml"]);
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    let folder = Folder::new();
    let replay = |bytes: &[u8]| {
        folder.write("log.csv", bytes);
        folder.run("--inputs log.csv --set k=0 --every 1", 0).0
    };
    let clean = replay(b"t,F\n0,0\n0.5,-1.5\n2,0\n");
    let last: Vec<f64> = clean.lines().last().unwrap().split(',').map(|x| x.parse().unwrap()).collect();
    assert!(last[0] == 2.0 && (last[2] + 1.5).abs() < 1e-12, "{clean}");
    let utf16: Vec<_> = "\u{feff}t\tF\r\n0\t0\r\n0.5\t-1.5\r\n2\t0".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(replay(&utf16), clean);
    for text in [
        "\u{feff}sep=;\r\nTime (s);F [N];\r\n0;0;\r\n0,5;−1,5;\r\n;;\r\n2;0;\r\n",
        "Bench 3, run 7\n\nmillis,x,f\n0,9,0\n500,9,-1.5\n# paused\nmillis,x,f\n2000,9,0\n",
        "\"F\",\"time\"\nN,ms\n\"0\",0\n\"-1,5\",500\n0,2e3\n",
        "Time (s) F (kg m/s²) x\n0 0 9\n0.5 -1.5 9\n2 0 9\n",
        "T,time,F\n0,0,0\n1,0.5,-1.5\n3,2,0\n",
        "# t   F\n  0    0\n  0.5 -1.5\n  2    0\n",
    ] {
        assert_eq!(replay(text.as_bytes()), clean, "{text}");
    }
}

#[test]
fn a_doubtful_log_is_refused_at_its_line() {
    let folder = Folder::new();
    for (text, place, words) in [
        ("t,G\n0,1\n1,1\n", "log.csv", "`t,F`"),
        ("t\0,\0F\0\n\0", "log.csv", "not text in UTF-8"),
        ("t,F,F\n0,1,1\n1,1,1\n", ":1:", "two columns"),
        ("t,F\n0,1\n1,NaN\n", ":3:", "not a number"),
        ("t,F\n0,1\n#N/A,2\n2,1\n", ":3:", "not a number"),
        ("t,F\n0,1\n1,\n2,1\n", ":3:", "no value"),
        ("t,F\n0,1\n2,1\n1,1\n", ":4:", "must rise"),
        ("t,F\n0,1\n1,1,5\n", ":3:", "3 cells"),
        ("t;F\n0;1\n1;1,500\n", ":3:", "thousands"),
        ("t,F\n1,1\n2,1\n", "", "--set t=1"),
    ] {
        folder.write("log.csv", text);
        let error = folder.run("--inputs log.csv", 2).1;
        assert!(error.contains(place) && error.contains(words), "{text}: {error}");
    }
}

#[test]
fn a_sweep_equals_single_runs_or_is_refused() {
    let folder = Folder::new();
    assert!(folder.run("--sweep k=1:4:2 --until 1/sqrt(k)", 2).1.contains("same for every run"));
    // At c = 0 the second constraint repeats the first.
    let tilted = "parameters = { c = 1 }\ncoordinates = { x = 0, y = 0 }\nconstraints = { a = 'y = 0', b = 'y = c*x' }";
    folder.write("spring.toml", format!("{tilted}\nenergy = {{ kinetic = \"x'^2 + y'^2\", potential = 'x' }}"));
    assert!(folder.run("--sweep c=-1:1:2 --until 1", 0).0.lines().skip(1).all(|row| row.contains(",1,0,0,")));
    assert!(folder.run("--sweep c=0:0:1 --until 1", 2).1.contains("redundant only"));
}

#[test]
fn a_sweep_marks_failures_and_assumes_no_sign() {
    let folder = Folder::new();
    let arguments = "--sweep k=-4:4:3 --sweep x=-1:1:2 --until 1 --plot map.svg";
    let table = folder.run(arguments, 0).0;
    let rows: Vec<Vec<_>> = table.lines().map(|row| row.split(',').collect()).collect();
    assert_eq!(rows[0], ["k", "x(0)", "t", "x", "x'", "F", "energy", "energy_error", "status"]);
    assert!(rows[2][3].starts_with("-0.416146") && rows[2][3] == rows[6][3], "cos 2 at k = -4 and at 4: {table}");
    assert!(roxmltree::Document::parse(&folder.read("map.svg")).is_ok());

    let table = folder.run("--sweep k=0.5:1.5:2 --set F=sqrt(k-t) --until 1", 0).0;
    assert!(table.contains(",,,,,,failed: sqrt(") && table.ends_with(",finished\n"), "{table}");
}

#[test]
fn pictures_are_labelled_and_keep_a_models_text_as_text() {
    let folder = Folder::new();
    folder.run("--until 3 --plot a.svg --report a.html", 0);
    let (svg, html) = (folder.read("a.svg"), folder.read("a.html"));
    let svg = roxmltree::Document::parse(&svg).unwrap();
    let labels: Vec<_> =
        svg.descendants().filter(|node| node.has_tag_name("text")).filter_map(|node| node.text()).collect();
    for label in ["</title></script><script>alert(1)</script>", "t", "x", "x′", "Energy", "Phase portrait"] {
        assert!(labels.contains(&label), "{label}");
    }
    assert!(
        html.contains("&lt;b&gt;mass&lt;/b&gt; &amp; a")
            && html.contains("&lt;img src=x&gt;")
            && html.contains("<math")
    );
    assert!(!html.contains("<script>alert") && !html.contains("<img") && !html.contains("https:"));
}

#[test]
fn plots_show_a_small_motion_but_not_noise() {
    let folder = Folder::new();
    let portraits_and_powers = |potential: &str| {
        let energy = format!("energy = {{ kinetic = \"x'^2/2 + y'^2/2\", potential = '{potential}' }}");
        folder.write("spring.toml", format!("coordinates = {{ x = {{ rate = 100 }}, y = 0 }}\n{energy}"));
        folder.run("--plot a.svg", 0);
        let svg = folder.read("a.svg");
        let svg = roxmltree::Document::parse(&svg).unwrap();
        let labels = || svg.descendants().filter(|node| node.has_tag_name("text")).filter_map(|node| node.text());
        (labels().filter(|&label| label == "Phase portrait").count(), labels().any(|label| label.contains("e−")))
    };
    assert_eq!(portraits_and_powers("(y - 1e-9)^2/2"), (2, true));
    // The force at y = 0 is the rounding error of 0.1 + 0.2 - 0.3.
    assert_eq!(portraits_and_powers("(abs(y + 0.1) + abs(y + 0.2) - abs(y + 0.3))^2/2"), (1, false));
}

#[test]
fn events_are_listed_and_drawn() {
    let folder = Folder::new();
    folder.write("spring.toml", format!("{SPRING}[constraints]\nwall = {{ holds = 'x >= 0', restitution = 0.5 }}"));
    let (_, remark) = folder.run("--until 5 --events e.csv --plot p.svg --report r.html", 0);
    assert!(remark.contains("2 events; energy change -0.46875 = - impacts 0.46875"), "{remark}");
    let events = folder.read("e.csv");
    let rows: Vec<Vec<_>> = events.lines().map(|line| line.split(',').collect()).collect();
    let header = "t,name,kind,x(before),x'(before),energy(before),x(after),x'(after),energy(after)";
    assert_eq!((&*rows[0].join(","), &rows[2][1..3], rows.len()), (header, &["wall", "impact"][..], 3));
    for (column, expected) in [(0, 1.5 * std::f64::consts::PI), (4, -0.5), (7, 0.25), (8, 0.03125)] {
        assert!((rows[2][column].parse::<f64>().unwrap() - expected).abs() < 1e-7, "{events}");
    }
    assert!(
        folder.read("p.svg").contains(">impact<") && folder.read("r.html").contains("<td>wall</td><td>impact</td>")
    );
    assert!(folder.run("--events run.csv -o run.csv", 2).1.contains("two outputs"));
}

#[test]
fn a_joint_starts_within_its_range_and_a_shape_stops_at_a_plane() {
    let folder = Folder::new();
    let robot = r#"<mujoco><option gravity="0 0 -10"/><worldbody><geom name="ground" type="plane" size="1 1 1"/>
        <body pos="0 0 3"><joint name="z" type="slide" axis="0 0 1" range="-9 -1"/><geom name="foot" size="0.2"/></body>
        </worldbody></mujoco>"#;
    folder.write("drop.xml", robot);
    folder.write("spring.toml", "mjcf = 'drop.xml'");
    let (_, remarks) = folder.run("", 1);
    assert!(remarks.contains("nearest stop, moved z from 0 to -1"), "{remarks}");
    assert!(remarks.contains("at t = 0.6: geom `foot` meets plane `ground`"), "{remarks}");
    assert!(folder.run("--sweep z=-2:0:3 --until 0.1", 0).1.contains("1 would have started beyond a stop"));
}
