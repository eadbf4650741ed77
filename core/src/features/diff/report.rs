//! Formats a `Diff` as plain text for the command line.

use super::Diff;

impl std::fmt::Display for Diff {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let get_symbol = |kind| ['+', '-', '~'][kind as usize];
        let get_breaking_suffix = |breaking| if breaking { " (breaking)" } else { "" };
        for change in &self.changes {
            writeln!(
                formatter,
                "{} {}{}",
                get_symbol(change.r#type),
                change.component,
                get_breaking_suffix(change.breaking)
            )?;
            let Some(details) = &change.details else { continue };
            details.breaks.iter().try_for_each(|reason| writeln!(formatter, "    ! {reason}"))?;
            for (label, names) in [
                ("+ story", &details.variants_added),
                ("- story", &details.variants_removed),
                ("+ prop", &details.props_added),
                ("- prop", &details.props_removed),
            ] {
                names.iter().try_for_each(|name| writeln!(formatter, "    {label} {name}"))?;
            }
            details.props_changed.iter().try_for_each(|prop| {
                writeln!(formatter, "    ~ prop {}: {} to {}", prop.name, prop.before, prop.after)
            })?;
        }
        for change in &self.tokens {
            let values: Vec<&str> = change.before.iter().chain(&change.after).map(String::as_str).collect();
            writeln!(
                formatter,
                "{} {}: {}{}",
                get_symbol(change.r#type),
                change.token,
                values.join(" to "),
                get_breaking_suffix(change.breaking)
            )?;
        }
        self.load_errors.iter().try_for_each(|load_error| writeln!(formatter, "? Not compared: {load_error}"))?;
        write!(
            formatter,
            "{} changes, {} breaking",
            self.changes.len() + self.tokens.len(),
            self.count_breaking_changes()
        )
    }
}
