use super::RuleDefinition;
use crate::analysis::Styling;
use crate::class_checker::{ClassChecker, ClassStatus, ProjectClasses};
use crate::{Diagnostic, Fix, Preset, Report, Rule, Severity, UncheckedReason};

pub const DEFINITION: RuleDefinition = RuleDefinition {
    preset: Preset::Recommended,
    severity: Severity::Error,
    summary: "A Tailwind class that produces no CSS in this project.",
    documentation: r#"Runs in a package that has a Tailwind 4 root stylesheet or a Tailwind 3 configuration. It reads the theme, the prefix,
`@utility`, `@custom-variant`, imported packages, presets and plugins. A class that a stylesheet or a script of the project
selects is not reported.

```tsx
<p className="text-muted-forground" /> // Did you mean text-muted-foreground?
```

| Class without CSS | Result |
| --- | --- |
| It has a variant, an arbitrary value or a utility's first word: `bg-surface-raised` | An error |
| It is one edit away from a utility: `itms-center` | A warning |
| Any other, which a library may define at run time: `toaster` | Unchecked |
| Any, if a stylesheet is remote or not installed, or a plugin computes its class names | Unchecked |

Tailwind's official plugins and tailwindcss-animate are built in. The text inside `[…]` is not checked. With a Tailwind newer
than 4.3, only typos are reported."#,
};

pub fn check_classes(checker: &ClassChecker, code: &str, styling: &Styling, report: &mut Report) {
    // The code may differ from the file on disk, or have no file.
    let file_classes = std::cell::LazyCell::new(|| {
        let mut classes = ProjectClasses::default();
        classes.add_code(code);
        classes
    });
    for name in &styling.class_names {
        let Some(class) = code.get(name.range.clone()) else { continue };
        match checker.get_status(class) {
            ClassStatus::Defined => {}
            _ if file_classes.contains(class) => {}
            _ if checker.compilers.is_empty() => report.add_unchecked(UncheckedReason::NoTailwindConfig, class),
            ClassStatus::Undecided => report.add_unchecked(UncheckedReason::UnreadClassSource, class),
            ClassStatus::Foreign => report.add_unchecked(UncheckedReason::ForeignClass, class),
            ClassStatus::Undefined { nearest_class, has_utility_syntax } => {
                let message = format!("The class {class} produces no CSS in this project");
                let diagnostic = Diagnostic::new(Rule::UnknownClass, name.range.clone(), message)
                    .with_suggestion(nearest_class.as_ref().map(|nearest| format!("Did you mean {nearest}?")))
                    .with_fixes(nearest_class.map(|nearest| Fix::suggest(name.range.clone(), nearest)));
                report.diagnostics.push(diagnostic.downgrade_if_uncertain(has_utility_syntax));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::Rule::UnknownClass;
    use crate::UncheckedReason;
    use crate::testing::{CLASSES, CLASSES_IN_MARKUP};

    #[test]
    fn passes() {
        CLASSES.assert_clean(&[
            r#"<p className="group/row flex md:hover:bg-accent/50 -mt-2 w-1/2 text-sm/6 p-4! [&>svg]:size-4 w-(--own)" />"#,
            r#"<p className="tab-github hocus:underline content-wrapper dark @md:grid-cols-[1fr_2fr] *:data-[on]:flex" />"#,
            r#"<p className={`bg-${tone} text-${on ? "red" : "blue"}-500 p-${on ? "x-1" : "y-1"}`} />"#,
            r#"<p className={"text-" + tone + "-flx"} />"#,
            r#"cn(size === "text-huge" && "flex", sizes["text-huge"]).replace("text-huge", "")"#,
            r#"cva("flex", { variants: { side: { "top-left": "flex" } }, compoundVariants: [{ side: "top-left", class: "p-1" }] })"#,
            r#"const seat = { class: "top-tier" }; const hint = "text-huge";"#,
            r#"<p className={({ side }) => { switch (side) { case "top-left": return "flex"; } }} />"#,
            r#"const cn = (name) => `card__${name}`; <p className={cn("top-bar")} />"#,
            r#"<p className="list-row" />; document.querySelector(".list-row")"#,
        ]);
        CLASSES_IN_MARKUP.assert_clean(&[
            r#"<p class="flex {side === 'top-left' ? 'p-1' : 'p-2'} text-{{ tone }}"></p>"#,
            r#"<p class="top-bar"></p><style>.top-bar { top: 0 }</style>"#,
        ]);
    }

    #[test]
    fn suggests_the_nearest_class() {
        let cases = [
            ("bg-acent", "bg-accent"),
            ("hovr:bg-acent/50!", "hover:bg-accent/50!"),
            ("bg-accent-raised", "bg-accent"),
            ("flex-column", "flex-col"),
            ("text-md", "text-base"),
            ("font-weight-bold", "font-bold"),
        ];
        for (class, expected) in cases {
            let [code, fixed] = [class, expected].map(|class| format!(r#"<p className="flex {class}" />"#));
            CLASSES.assert_suggests(UnknownClass, &[(&code, &fixed)]);
        }
    }

    #[test]
    fn fails() {
        CLASSES.assert_reports(
            UnknownClass,
            &[
                (r#"cn(on && "tab-gitlab")"#, "tab-gitlab produces no CSS"),
                (r#"<p className={`flex ${on ? "p-1.3" : ""}`} />"#, "p-1.3"),
                (r#"<p className={"flex -p-4 " + extra} />"#, "-p-4"),
                (r#"<Panel classNames={{ "top-bar": "hover:content-wrapper" }} />"#, "hover:content-wrapper"),
                (r#"cva("flex", { compoundVariants: [{ size: "sm", className: "rounded-huge" }] })"#, "rounded-huge"),
            ],
        );
        CLASSES.assert_warns(UnknownClass, &[("clsx({ hiden: on })", "Did you mean hidden?")]);
        CLASSES_IN_MARKUP.assert_reports(UnknownClass, &[(r#"<p class="bg-acent"></p>"#, "bg-accent")]);
    }

    #[test]
    fn a_class_that_is_not_like_a_utility_is_unchecked() {
        let report = CLASSES.lint(r#"<p className="toaster" />"#);
        assert_eq!(
            Vec::from_iter(report.unchecked.iter().map(|unchecked| unchecked.reason)),
            [UncheckedReason::ForeignClass]
        );
        assert!(report.diagnostics.is_empty());
    }
}
