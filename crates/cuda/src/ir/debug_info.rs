//! Takes out the line tables, and with them each path.

/// Stands for a node that a loop's properties may still name.
const BLANK: &str = " = !{!\"\"}\n";

pub fn without_line_tables(module: &str) -> String {
    let mut kept = String::with_capacity(module.len());
    for line in module.split_inclusive('\n') {
        if line.starts_with('!') {
            match line.split_once(" = ") {
                Some(("!llvm.dbg.cu", _)) => {}
                Some((name, node)) if node.trim_start_matches("distinct ").starts_with("!DI") => {
                    kept.extend([name, BLANK]);
                }
                _ => kept += line,
            }
        } else if line.starts_with("source_filename = ") {
            // Without a name the module would take that of the file which it is read from.
            kept += "source_filename = \"device\"\n";
        } else if let Some((before, after)) = around_attachment(line) {
            kept.extend([before, after]);
        } else if !line.starts_with("; ModuleID") {
            kept += line;
        }
    }
    kept
}

fn around_attachment(line: &str) -> Option<(&str, &str)> {
    let (before, number) = line.rsplit_once(" !dbg !")?;
    let after = number.trim_start_matches(|it: char| it.is_ascii_digit());
    // A string may hold the same words.
    (!after.contains('"') || line.starts_with("declare "))
        .then(|| (before.trim_end_matches(','), after))
}
