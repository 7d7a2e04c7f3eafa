//! `dcuforge completions` and `dcuforge man`

use super::console::Console;
use crate::error::Result;
use clap::Command;
use clap_mangen::Man;

#[derive(clap::Args)]
pub struct Args {
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

pub fn run(args: &Args, mut parser: Command, console: &Console) -> Result<u8> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut parser, "dcuforge", &mut script);
    console
        .result(String::from_utf8_lossy(&script).trim_end())
        .map(|()| 0)
}

/// One page for all commands, since users copy single files.
pub fn manual(parser: Command, console: &Console) -> Result<u8> {
    let mut parser = parser.disable_help_subcommand(true);
    parser.build();
    let mut page = Vec::new();
    let main = Man::new(parser.clone());
    main.render_title(&mut page)?;
    main.render_name_section(&mut page)?;
    main.render_synopsis_section(&mut page)?;
    main.render_options_section(&mut page)?;
    let mut page = String::from_utf8_lossy(&page).into_owned();
    for command in parser.get_subcommands() {
        let own = Man::new(command.clone());
        let mut text = Vec::new();
        own.render_description_section(&mut text)?;
        own.render_synopsis_section(&mut text)?;
        own.render_options_section(&mut text)?;
        let text = String::from_utf8_lossy(&text)
            .replace(".SH DESCRIPTION\n", "")
            .replace(".SH ", ".SS ");
        page += &format!(
            ".SH \"DCUFORGE {}\"\n{text}",
            command.get_name().to_uppercase()
        );
    }
    console.result(page.trim_end()).map(|()| 0)
}
