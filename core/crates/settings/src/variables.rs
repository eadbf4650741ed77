//! Parses environment variables as strings, lists, numbers and enumerations.

use std::collections::HashMap;
use std::ops::RangeInclusive;

pub type Environment = HashMap<String, String>;

/// The error is printed after `Invalid configuration: `, and must not contain a secret.
pub type SettingsResult<T> = Result<T, String>;

pub struct Variables<'a>(pub &'a Environment);

pub(super) fn is_absolute_path(path: &str) -> bool {
    path.starts_with(['/', '\\']) || matches!(path.get(1..3), Some(":/" | ":\\"))
}

impl Variables<'_> {
    /// Returns the trimmed value. A blank value counts as unset, because MCP clients often pass blank variables.
    pub fn get_string(&self, name: &str) -> Option<String> {
        self.0.get(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    pub fn get_list(&self, name: &str) -> Vec<String> {
        let items = self.get_string(name).unwrap_or_default();
        items.split(',').map(|item| item.trim().to_owned()).filter(|item| !item.is_empty()).collect()
    }

    /// Returns `flag_values`, or the list in the variable `name` if `flag_values` is empty.
    pub fn get_flag_or_list(&self, flag_values: &[String], name: &str) -> Vec<String> {
        if flag_values.is_empty() { self.get_list(name) } else { flag_values.to_vec() }
    }

    /// This program's directory in `xdg_name`, else in `LOCALAPPDATA`, else in `home_subdirectory` of `HOME`. Relative
    /// paths are ignored, as the XDG specification requires: they would put private files inside a project.
    pub(super) fn get_user_directory(&self, xdg_name: &str, home_subdirectory: &str) -> Option<String> {
        let get_path = |name| self.get_string(name).filter(|path| is_absolute_path(path));
        let base_directory = get_path(xdg_name)
            .or_else(|| get_path("LOCALAPPDATA"))
            .or_else(|| Some(format!("{}/{home_subdirectory}", get_path("HOME")?)))?;
        Some(format!("{base_directory}/mcp-storybook"))
    }

    pub(super) fn get_boolean(&self, name: &str, default: bool) -> SettingsResult<bool> {
        let choices = [("true", true), ("false", false), ("1", true), ("0", false)];
        self.get_string(name).map_or(Ok(default), |_| self.get_choice(name, &choices))
    }

    pub fn get_integer(&self, name: &str, default: u64, range: RangeInclusive<u64>) -> SettingsResult<u64> {
        let Some(raw_value) = self.get_string(name) else { return Ok(default) };
        let integer = raw_value.parse().ok().filter(|integer| range.contains(integer));
        integer.ok_or_else(|| format!("{name} must be an integer from {} to {}", range.start(), range.end()))
    }

    pub(super) fn get_choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> SettingsResult<T> {
        let raw_value = self.get_string(name);
        let selected =
            choices.iter().find(|(word, _)| raw_value.as_ref().is_none_or(|raw| raw.eq_ignore_ascii_case(word)));
        let format_choices = || choices.iter().map(|(word, _)| *word).collect::<Vec<_>>().join(", ");
        selected.map(|(_, value)| *value).ok_or_else(|| format!("{name} must be one of {}", format_choices()))
    }
}
