//! `tieout --help`, with the commands under their headings.

use clap::CommandFactory;

use super::GROUPS;
use crate::Arguments;

/// clap lists subcommands under one heading only, so the list goes into its template.
pub fn command() -> clap::Command {
    let command = Arguments::command();
    let styles = command.get_styles();
    let (header, literal, mut listed) = (styles.get_header(), styles.get_literal(), String::new());
    for (heading, members) in GROUPS {
        listed += &format!("{header}{heading}:{header:#}\n");
        let is_member = |it: &&clap::Command| {
            members.iter().any(|member| member.eq_ignore_ascii_case(&it.get_name().replace('-', "")))
        };
        for member in command.get_subcommands().filter(is_member) {
            let about = member.get_about().unwrap_or_default();
            listed += &format!("  {literal}{:<12}{literal:#} {about}\n", member.get_name());
        }
        listed += "\n";
    }
    let options = format!("{header}Options:{header:#}\n{{options}}");
    command.help_template(format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\n{listed}{options}{{after-help}}"))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    /// The subcommand that a line of `tieout ...` runs.
    #[track_caller]
    fn parsed(line: &str) -> String {
        let words = shlex::split(line).unwrap().into_iter().take_while(|word| word != ">");
        let matches = command().try_get_matches_from(words).unwrap_or_else(|error| panic!("{line}\n{error}"));
        matches.subcommand_name().unwrap().into()
    }

    #[test]
    fn every_command_is_listed_and_has_examples_that_parse() {
        let overview = command().render_help().to_string();
        for sub in command().get_subcommands() {
            let (name, after) = (sub.get_name(), sub.get_after_help().unwrap_or_default().to_string());
            assert_eq!(overview.matches(&format!("\n  {name} ")).count(), 1, "{name}");
            let (_, examples) = after.split_once("Examples:\n").unwrap_or_else(|| panic!("{name} has no example"));
            assert!(!examples.is_empty() && examples.lines().all(|line| parsed(line) == name), "{name}");
        }
    }

    #[test]
    fn every_argument_is_explained_and_an_option_takes_one_kind_of_value_everywhere() {
        command().debug_assert();
        let mut values = BTreeMap::new();
        for sub in command().get_subcommands() {
            for argument in sub.get_arguments() {
                assert!(argument.get_help().is_some(), "{} {}", sub.get_name(), argument.get_id());
                // These two name a destination, which is a file, a folder, a database or a person.
                if let Some(long) = argument.get_long().filter(|long| !["out", "to"].contains(long)) {
                    let value = format!("{:?}", argument.get_value_names());
                    assert_eq!(*values.entry(long.to_owned()).or_insert(value.clone()), value, "--{long}");
                }
            }
        }
    }

    #[test]
    fn every_command_that_the_manual_shows_parses() {
        let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
        let pages = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
        let pages = pages.filter(|path| path.extension().is_some_and(|it| it == "md")).chain([root.join("README.md")]);
        let text: String = pages.map(|path| std::fs::read_to_string(path).unwrap()).collect();
        let shown = text.split("```").skip(1).step_by(2).flat_map(str::lines).filter(|it| it.starts_with("tieout "));
        let built = shown.filter(|line| cfg!(feature = "temporal") || !line.contains("worker"));
        assert!(built.map(parsed).count() > 20);
    }
}
