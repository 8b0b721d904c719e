//! `tieout completions`

use clap::CommandFactory;

use crate::{Arguments, Terminal};

/// Print a shell's completions for tieout
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout completions bash > ~/.local/share/bash-completion/completions/tieout")]
pub struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "tieout", &mut script);
        let script = String::from_utf8_lossy(&script);
        terminal.print(&serde_json::json!({ "script": script }), || &script)
    }
}
