use std::sync::Arc;

use futures::executor::block_on;
use serde_json::{Value as Json, json};
use storybook_io::{Io, MemoryHost};

use crate::{Exit, Plan, STACK_BYTES, plan_command};

const DESIGN_SYSTEM: [(&str, &str); 3] = [
    ("package.json", "{}"),
    ("ui/package.json", r#"{ "name": "@acme/ui", "exports": "./index.tsx" }"#),
    ("ui/index.tsx", "export const Button = (props: { size?: 'sm' }) => <button />;"),
];

struct TestProject(Io);

impl TestProject {
    fn new(files: &[(&str, &str)]) -> Self {
        Self(Io(Arc::new(MemoryHost::new(DESIGN_SYSTEM.iter().chain(files).copied()))))
    }

    fn run_init(&self, options: &str) -> Exit {
        let arguments = format!("init --from ui {options}").split_whitespace().map(str::to_owned).collect();
        let command = plan_command(self.0.0.clone(), arguments, Default::default());
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| block_on(command));
        let Plan::Exit(exit) = thread.unwrap().join().unwrap() else { panic!("init started a server") };
        exit
    }

    fn read_text(&self, path: &str) -> Option<String> {
        block_on(self.0.read_bytes(path, u64::MAX)).ok().map(|bytes| String::from_utf8(bytes).unwrap())
    }

    fn read_json(&self, path: &str) -> Json {
        storybook_syntax::parse_json(&self.read_text(path).unwrap()).unwrap()
    }
}

#[test]
fn sets_up_only_the_detected_clients_and_a_second_run_changes_nothing() {
    let project = TestProject::new(&[(".cursor/rules/a.mdc", "")]);
    assert_eq!(project.run_init("").status, 0);
    let server = json!({ "type": "stdio", "command": "mcp-storybook", "args": ["--tools", "lean"] });
    assert_eq!(project.read_json(".cursor/mcp.json"), json!({ "mcpServers": { "storybook": server } }));
    let hook = json!({ "matcher": "Write", "command": "mcp-storybook check --hook" });
    assert_eq!(project.read_json(".cursor/hooks.json"), json!({ "version": 1, "hooks": { "postToolUse": [hook] } }));
    assert_eq!(project.read_json("mcp-storybook.json")["from"], json!(["./ui"]));
    assert!(project.read_text("AGENTS.md").unwrap().contains("- `@acme/ui`: Button\n"));
    assert_eq!([".mcp.json", "CLAUDE.md", ".vscode/mcp.json"].map(|path| project.read_text(path)), [None, None, None]);
    assert!(project.run_init("").stdout.ends_with("No file was changed.\n"));
}

#[test]
fn a_dry_run_shows_the_same_changes_and_writes_nothing() {
    let project = TestProject::new(&[("AGENTS.md", "# Rules\n")]);
    let list_changes = |exit: Exit| exit.stdout.lines().filter(|line| line.starts_with("  ")).collect::<String>();
    let planned_changes = list_changes(project.run_init("--dry-run --client claude,codex"));
    assert_eq!((project.read_text("AGENTS.md"), project.read_text(".mcp.json")), (Some("# Rules\n".into()), None));
    assert!(planned_changes.contains("+ [mcp_servers.storybook]"));
    assert_eq!(planned_changes, list_changes(project.run_init("--client claude --client codex")));
}

#[test]
fn existing_entries_are_kept_and_a_taken_name_is_avoided() {
    let own_files = [
        (".mcp.json", r#"{"mcpServers":{"ui":{"command":"npx","args":["-y","mcp-storybook-rs@1"]}}}"#),
        (
            ".claude/settings.json",
            r#"{"hooks":{"PostToolUse":[{"hooks":[{"command":"mcp-storybook check --hook --with tsc"}]}]}}"#,
        ),
        (".claude/skills/mcp-storybook/SKILL.md", "My own skill"),
        ("CLAUDE.md", "See @AGENTS.md"),
        (".codex/config.toml", "mcp_servers.'my ui'.command = '/bin/mcp-storybook'"),
    ];
    let other_server =
        (".vscode/mcp.json", r#"{"servers":{"storybook":{"command":"npx","args":["@other/mcp-storybook"]}}}"#);
    let project = TestProject::new(&[&own_files[..], &[other_server]].concat());
    assert_eq!(project.run_init("").status, 0);
    for (path, text) in own_files {
        assert_eq!(project.read_text(path).unwrap(), text);
    }
    assert_eq!(project.read_json(".vscode/mcp.json")["servers"]["mcp-storybook"]["command"], "mcp-storybook");
}

#[test]
fn a_file_that_cannot_be_edited_is_named_and_the_others_are_written() {
    for (path, text, cause) in [
        (".mcp.json", "{ \"mcpServers\": ", "not valid JSON"),
        (".claude/settings.json", r#"{ "hooks": { "PostToolUse": {} } }"#, "\"hooks.PostToolUse\" is not an array"),
        (".codex/config.toml", "a = 1\nmodel = \"open", "at line 2"),
        (".codex/config.toml", "a = 1\rb = 2", "not valid TOML"),
        (".codex/config.toml", "mcp_servers = { a = { command = 'a' } }", "not a standard table"),
        ("AGENTS.md", "<!-- mcp-storybook:start -->\nMy text", "or neither"),
        ("AGENTS.md", "```sh\nls", "unclosed code block"),
        ("CLAUDE.md", "#\0 \0", "not UTF-8"),
        ("mcp-storybook.json", r#"{ "from": ["other"] }"#, "--from is [\"./ui\"]"),
    ] {
        let project = TestProject::new(&[(path, text)]);
        let Exit { status, stderr, .. } = project.run_init("--client claude,codex");
        assert!(stderr.starts_with(&format!("{path} was not modified: ")) && stderr.contains(cause), "{stderr}");
        assert_eq!((status, project.read_text(path).unwrap().as_str()), (2, text));
        assert!(project.read_text(".codex/hooks.json").is_some());
    }
}

#[test]
fn only_the_block_is_rewritten() {
    let (start, end) = ("<!-- mcp-storybook:start -->", "<!-- mcp-storybook:end -->");
    let before = format!("\u{feff}Edit outside `{start}`.\r\n\r\n```\r\n{end}\r\n```\r\n{start}");
    let project = TestProject::new(&[("AGENTS.md", &format!("{before}\r\nStale\r\n{end}  \r\nMine"))]);
    project.run_init("");
    let text = project.read_text("AGENTS.md").unwrap();
    assert!(text.starts_with(&before) && text.ends_with(&format!("Button\r\n\r\n{end}  \r\nMine")), "{text}");
    assert!(!text.contains("Stale"));
}

#[test]
fn the_block_is_at_most_4000_bytes() {
    let source: String = (0..600).map(|number| format!("export const Component{number} = () => <p />;\n")).collect();
    let project = TestProject::new(&[("ui/index.tsx", &source), ("AGENTS.md", "\r\n")]);
    project.run_init("");
    assert!((3700..=4000).contains(&project.read_text("AGENTS.md").unwrap().len()));
}

#[test]
fn an_installed_npm_package_is_used() {
    let project = TestProject::new(&[("node_modules/mcp-storybook-rs/package.json", "{}")]);
    project.run_init("--client claude,vscode");
    let server = &project.read_json(".mcp.json")["mcpServers"]["storybook"];
    assert_eq!(
        [&server["command"], &server["args"]],
        [&json!("npx"), &json!(["--no-install", "mcp-storybook", "--tools", "lean"])]
    );
    let command = &project.read_json(".vscode/mcp.json")["servers"]["storybook"]["command"];
    assert_eq!(command, "${workspaceFolder}/node_modules/.bin/mcp-storybook");
    let hook = &project.read_json(".claude/settings.json")["hooks"]["PostToolUse"][0]["hooks"][0]["command"];
    assert_eq!(hook, r#"cd "$CLAUDE_PROJECT_DIR" && ./node_modules/.bin/mcp-storybook check --hook"#);
    assert!(project.run_init("--client claude,vscode").stdout.ends_with("No file was changed.\n"));
}
