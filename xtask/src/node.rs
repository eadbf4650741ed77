//! Checks the Node.js version and installs npm dependencies.

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

const MINIMUM_MAJOR_VERSION: u32 = 26;

/// Exists only if the `node` on `PATH` is at least [`MINIMUM_MAJOR_VERSION`].
pub struct Node<'a> {
    sh: &'a Shell,
}

impl<'a> Node<'a> {
    pub fn require(sh: &'a Shell) -> Result<Self> {
        let requirement = format!("Node.js {MINIMUM_MAJOR_VERSION} or later is required on PATH");
        let version = cmd!(sh, "node --version").read().context(requirement.clone())?;
        ensure!(is_supported_version(&version), "{requirement}, but `node --version` printed {version}");
        Ok(Self { sh })
    }

    /// Runs `npm ci` in `package_directory` if its lockfile has changed since the last install.
    pub fn install_dependencies(&self, package_directory: &str) -> Result<()> {
        const INSTALLED_LOCKFILE_PATH: &str = "node_modules/.installed-lockfile";
        let sh = self.sh;
        let _directory_guard = sh.push_dir(package_directory);
        let lockfile = sh.read_file("package-lock.json")?;
        if !sh.read_file(INSTALLED_LOCKFILE_PATH).is_ok_and(|installed_lockfile| installed_lockfile == lockfile) {
            cmd!(sh, "npm ci").run()?;
            sh.write_file(INSTALLED_LOCKFILE_PATH, lockfile)?;
        }
        Ok(())
    }
}

fn is_supported_version(version: &str) -> bool {
    let major_version = version.trim_start_matches('v').split('.').next().and_then(|major| major.parse::<u32>().ok());
    major_version.is_some_and(|major| major >= MINIMUM_MAJOR_VERSION)
}

#[cfg(test)]
mod tests {
    use super::is_supported_version;

    #[test]
    fn compares_major_versions_numerically() {
        assert!(is_supported_version("v26.0.0"));
        assert!(is_supported_version("v100.0.1"));
        assert!(!is_supported_version("v25.9.0"));
        assert!(!is_supported_version("v8.17.0"));
        assert!(!is_supported_version(""));
    }
}
