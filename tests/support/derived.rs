//! Images of a test's own, which are removed at its end.

use super::{Bench, CHECKOUT, OPEN_IMAGE, Run};

pub struct Derived(pub String);

impl Derived {
    pub fn new(bench: &Bench, name: &str, instructions: &str) -> Self {
        Self::from(bench, OPEN_IMAGE, name, instructions)
    }

    pub fn from(bench: &Bench, base: &str, name: &str, instructions: &str) -> Self {
        let name = format!("dcuforge-test-{}/{name}", std::process::id());
        bench.write("image/Dockerfile", format!("FROM {base}\n{instructions}\n"));
        bench.shell(&format!(
            "DOCKER_BUILDKIT=0 docker build -q -t {name} image"
        ));
        Self(name)
    }

    /// With some of the quirks in tests/variants, and then `more`.
    pub fn with_quirks(bench: &Bench, name: &str, quirks: &[&str], more: &str) -> Self {
        bench.shell(&format!(
            "mkdir -p image; cp {CHECKOUT}/tests/variants/*.sh image"
        ));
        let steps: String = quirks
            .iter()
            .map(|quirk| format!("RUN bash -e /quirks/{quirk}.sh\n"))
            .collect();
        Self::new(bench, name, &format!("COPY *.sh /quirks/\n{steps}{more}"))
    }

    pub fn build(&self, bench: &Bench, what: &str, more: &[&str]) -> Run {
        bench.run(
            &[
                &[
                    "build", what, "--json", "--gpu", "Z100L", "--image", &self.0,
                ],
                more,
            ]
            .concat(),
        )
    }
}

impl Drop for Derived {
    fn drop(&mut self) {
        let _ = std::process::Command::new("docker")
            .args(["rmi", &self.0])
            .output();
    }
}
