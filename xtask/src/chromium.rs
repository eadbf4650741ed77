//! Installs Chromium for the end-to-end suites.

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::shell;

pub fn ensure_installed(sh: &Shell) -> Result<()> {
    if shell::is_on_path(sh, "chromium") {
        return Ok(());
    }
    let is_root = cmd!(sh, "id -u").read().is_ok_and(|user_id| user_id == "0");
    ensure!(
        is_root && shell::is_on_path(sh, "apt-get"),
        "`chromium` is not on PATH; install it with your package manager, for example `sudo apt-get install chromium`"
    );
    cmd!(sh, "apt-get update -qq").run()?;
    cmd!(sh, "apt-get install -qq --no-install-recommends chromium").env("DEBIAN_FRONTEND", "noninteractive").run()?;
    Ok(())
}
