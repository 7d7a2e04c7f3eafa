//! Writes the small projects and recipes that tests build.

use super::Bench;

impl Bench {
    /// Writes the project `tiny`: one extension made of the .cu and .cpp files among these.
    pub fn extension(&self, files: &[(&str, &str)]) {
        self.write("tiny/setup.py", include_str!("setup.py"));
        self.write("tiny/tiny/__init__.py", "");
        files
            .iter()
            .for_each(|(name, text)| self.write(&format!("tiny/{name}"), text));
    }

    /// As `extension`, with a branch for ROCm. So it takes the HIP route.
    pub fn ported_extension(&self, files: &[(&str, &str)]) {
        self.extension(files);
        let branch = "import torch\nIS_ROCM = bool(torch.version.hip)\n";
        self.write("tiny/setup.py", [branch, include_str!("setup.py")].concat());
    }

    /// Writes `tiny.toml`, a recipe for `tiny` that goes on with `rest`.
    pub fn recipe(&self, rest: &str) {
        self.write(
            "tiny.toml",
            format!("format = 1\nname = \"tiny\"\n[source]\npath = \"tiny\"\n{rest}"),
        );
    }

    pub fn torch_folder(&self) -> String {
        let packages = if self.toolchain == "open" {
            "/opt/conda/lib/python3.8/site"
        } else {
            "/usr/lib/python3/dist"
        };
        format!("{packages}-packages/torch")
    }

    /// Writes `tiny.toml` for a project whose steps compile by hand,
    /// which is quicker than importing torch.
    pub fn compile_recipe(&self, steps: &str) {
        self.write(
            "tiny/setup.py",
            "import setuptools\nsetuptools.setup(name='tiny', version='1', py_modules=[])\n",
        );
        let torch = self.torch_folder() + "/include";
        let steps = format!(
            "HIPCC='hipcc --offload-arch=gfx906 -c' TORCH='-std=c++17 -I{torch}'\n\
             {steps}\n\
             python setup.py -q bdist_wheel"
        );
        self.write(
            "tiny.toml",
            format!(
                "format = 1\n\
                 name = 'tiny'\n\
                 gpu-code = false\n\
                 source.path = 'tiny'\n\
                 build.steps = ['''{steps}''']"
            ),
        );
    }

    /// Writes `NAME.toml` and its source, for an archive that needs no compiler:
    /// the quickest build there is.
    pub fn archive_recipe(&self, name: &str, rest: &str) {
        self.write(&format!("{name}/README"), name);
        let head = format!(
            "format = 1\n\
             name = '{name}'\n\
             source.path = '{name}'\n\
             artifact = 'archive'\n\
             gpu-code = false"
        );
        self.write(
            &format!("{name}.toml"),
            format!("{head}\nbuild.steps = ['cp README $PREFIX/{name}']\n{rest}"),
        );
    }
}
