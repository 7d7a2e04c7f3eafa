//! An index of tiny wheels, in a test's folder.

use super::Bench;
use std::io::Write;

impl Bench {
    /// Adds a release with one module, and returns its path.
    pub fn publish(
        &self,
        name: &str,
        version: &str,
        requirements: &[&str],
        module: &str,
    ) -> String {
        self.publish_files(
            name,
            version,
            requirements,
            &[(&format!("{name}/__init__.py"), module)],
        )
    }

    pub fn publish_files(
        &self,
        name: &str,
        version: &str,
        requirements: &[&str],
        files: &[(&str, &str)],
    ) -> String {
        let (about, file) = (
            format!("{name}-{version}.dist-info"),
            format!("{name}-{version}-py3-none-any.whl"),
        );
        let needs: String = requirements
            .iter()
            .map(|it| format!("Requires-Dist: {it}\n"))
            .collect();
        let mut members: Vec<_> = files
            .iter()
            .map(|(path, text)| (path.to_string(), text.to_string()))
            .collect();
        members.extend([
            (
                format!("{about}/METADATA"),
                format!("Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}"),
            ),
            (
                format!("{about}/WHEEL"),
                "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n".into(),
            ),
            (
                format!("{about}/entry_points.txt"),
                format!("[console_scripts]\n{name}-tool = {name}:main\n"),
            ),
        ]);
        let record: String = members
            .iter()
            .map(|(path, _)| format!("{path},,\n"))
            .collect();
        members.push((
            format!("{about}/RECORD"),
            format!("{record}{about}/RECORD,,\n"),
        ));
        let mut wheel = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        for (path, text) in members {
            wheel
                .start_file(path, zip::write::SimpleFileOptions::default())
                .unwrap();
            wheel.write_all(text.as_bytes()).unwrap();
        }
        self.write(
            &format!("simple/{name}/{file}"),
            wheel.finish().unwrap().into_inner(),
        );
        self.shell(&format!(
            "cd simple/{name}; ls *.whl | sed 's,.*,<a href=\"&\">&</a>,' > index.html"
        ));
        format!("simple/{name}/{file}")
    }
}
