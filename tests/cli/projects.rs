//! Sources with no recipe: whole projects, their versions and requirements, `--inplace`,
//! `--python` and `init`.

use crate::support::*;
use serde_json::json;

/// Writes a project of one extension in `folder`.
/// `more` are further arguments of `setup`, and `head` precedes it.
fn project(bench: &Bench, folder: &str, name: &str, head: &str, more: &str) {
    bench.write(&format!("{folder}/kernel.cu"), KERNEL);
    bench.write(&format!("{folder}/{name}/__init__.py"), "");
    bench.write(
        &format!("{folder}/setup.py"),
        format!(
            "import os, subprocess, sys, setuptools, torch\nfrom torch.utils.cpp_extension import *
extensions = [CUDAExtension('{name}._ops', ['kernel.cu'])]\n{head}
setuptools.setup(name='{name}', packages=['{name}'], ext_modules=extensions, \
        cmdclass={{'build_ext': BuildExtension}}, {more})"
        ),
    );
}

fn field(run: &Run, key: &str) -> Vec<String> {
    run.json()["builds"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it[key].as_str().unwrap_or("").to_string())
        .collect()
}

#[test]
fn a_repository_with_a_submodule_builds_from_its_url_and_in_place() {
    let bench = Bench::new();
    let by_git = "commit = subprocess.check_output(['git', 'rev-parse', '--short', 'HEAD'], \
        text=True).strip()
assert os.path.exists('.git') and os.path.exists('../../README')
open('inner/version.py', 'w').write('built = True'); \
        open('inner/tracked.py', 'w').write('changed = True')";
    project(&bench, "inner", "inner", by_git, "version='1+' + commit");
    bench.write("inner/inner/tracked.py", "");
    project(
        &bench,
        "repo/ops/outer",
        "outer",
        "",
        "use_scm_version={'root': '../..'}, setup_requires=['setuptools_scm<8', 'torch>=9']",
    );
    project(&bench, "repo/a/broken", "broken", "sys.exit('no')", "");
    project(&bench, "repo/tests/sample", "sample", "", "");
    bench.write(
        "repo/setup.py",
        "import setuptools\nsetuptools.setup(name='repo')",
    );
    let commit = bench.shell(
        "(cd inner; git init -q; git add .; git commit -qm one; git rev-parse --short HEAD)
        cd repo; touch README; git init -q; \
            git -c protocol.file.allow=always submodule -q add ../inner ops/inner
        git add .; git commit -qm one; git tag v2.5; git commit -qm two --allow-empty",
    );
    let run = bench
        .build(&format!("git+file://{}", bench.text_path("repo")), &[])
        .expect(1);
    assert_eq!(
        (
            field(&run, "recipe").join(" "),
            field(&run, "status").join(" ")
        ),
        ("broken inner outer".into(), "failed built built".into())
    );
    let versions = field(&run, "version");
    // A version drops the leading zeros of a number.
    assert!(
        versions[1].ends_with(commit.trim_start_matches('0'))
            && versions[2].starts_with("2.6.dev1+g"),
        "{versions:?}"
    );
    let merged = format!("outer-{}.open.torch21.gfx906.compileonly-", versions[2]);
    assert!(
        bench
            .files_in("dist")
            .iter()
            .any(|name| name.starts_with(&merged))
    );

    bench.shell("cd repo; git rm -qr a; git commit -qm three");
    let run = bench.build("repo", &["--inplace"]).expect(0);
    assert_eq!(
        run.report()["inplace"]["kept"],
        json!([bench.path("repo/ops/inner/inner/tracked.py")])
    );
    assert_eq!(
        bench.shell("cd repo; git diff --ignore-submodules=untracked; git -C ops/inner diff"),
        ""
    );
    let load = "import torch, ctypes, importlib.util as u, inner.version
for name in ('inner._ops', 'outer._ops'): ctypes.CDLL(u.find_spec(name).origin)";
    bench
        .in_image(
            &[],
            &format!("PYTHONPATH=repo/ops/inner:repo/ops/outer python -B -c \"{load}\""),
        )
        .expect(0);
}

#[test]
fn a_setup_py_gets_an_answer_to_whatever_it_asks() {
    let bench = Bench::new();
    let asks = "import urllib.request, urllib.error
run = lambda *words: subprocess.check_output(words, text=True)
assert torch.has_cuda and torch.backends.cuda.is_built() \
        and torch.cuda.get_arch_list() == ['gfx906']
assert torch.cuda.get_device_properties(torch.cuda.current_device()).gcnArchName == 'gfx906'
assert 'release 12.4' in run('nvcc', '-V') \
        == run(os.environ['CUDA_HOME'] + '/bin/nvcc', '--version')
assert 'Wavefront Size: 64' in run('rocminfo') and run('rocm_agent_enumerator') == 'gfx906\\n'
run('git', 'submodule', 'update', '--init')
try: urllib.request.urlopen('http://127.0.0.1:9/tiny.whl')
except urllib.error.URLError as error: assert 'no network' in str(error)
import six, toml
sys.argv.remove('--with-ops')
major = int(torch.version.cuda.split('.')[0])
if os.getenv('TINY_WITH_OPS', 'FALSE') == 'TRUE' and not os.getenv('TINY_BUILD_NO_CUDA'): pass
else: extensions = []";
    project(&bench, "tiny", "tiny", asks, "version='1'");
    bench.write(
        "tiny/pyproject.toml",
        "\u{feff}[build-system]\r\n\
         requires = ['six', 'setuptools>=999', 'numpy>=2', 'torch', 'absent; os_name==\"nt\"']",
    );
    let run = bench
        .build(
            "tiny",
            &[
                "--route=hip",
                "--build-arg=--with-ops",
                "--python-package=toml",
            ],
        )
        .expect(0);
    assert_eq!(
        run.fixes(),
        [
            "set DCUFORGE_CUDA_VERSION=12.4",
            "set FORCE_CUDA=1",
            "set TINY_WITH_OPS=TRUE"
        ]
    );
}

#[test]
fn a_source_that_cannot_give_kernels_says_why() {
    let bench = Bench::new();
    bench.write(
        "pure/setup.py",
        "import setuptools\nsetuptools.setup(name='pure')",
    );
    bench
        .build("pure", &[])
        .refused(2, &["has no GPU extension"]);

    project(&bench, "lacking", "lacking", "", "");
    bench.shell("rm lacking/kernel.cu; tar czf lacking.tar.gz lacking");
    bench
        .build("lacking.tar.gz", &[])
        .refused(1, &["lacks its kernel files", "git URL"]);

    let port = "__global__ void k(int* x) {\n  asm volatile(\"wgmma.fence.sync.aligned;\");\n}\n";
    bench.extension(&[
        ("kernel.cu", port),
        ("unused/gemm.h", "#include <cutlass/gemm/gemm.h>"),
    ]);
    let run = bench.build("tiny", &[]).refused(
        1,
        &[
            "newest cards needs a port",
            "kernel.cu:2",
            "unused/gemm.h:1",
        ],
    );
    assert_eq!(run.kinds(), ["inline-ptx"]);
}

#[test]
fn a_prebuilt_library_is_no_build() {
    let bench = Bench::new();
    bench.write(
        "tiny/a.hip",
        "#include <hip/hip_runtime.h>\n__global__ void k() {}",
    );
    bench
        .in_image(
            &[],
            "/opt/dtk/bin/hipcc --offload-arch=gfx906 -shared -fPIC tiny/a.hip -o tiny/a.so",
        )
        .expect(0);
    bench.write(
        "tiny/setup.py",
        "import setuptools\n\
         setuptools.setup(name='tiny', version='1', py_modules=[], data_files=[('', ['a.so'])])",
    );
    bench.build("tiny", &[]).refused(1, &["prebuilt library"]);
}

/// Puts `tiny` 1.0, `pure` 1.0 and the wheel of `binary` 1.0 in an index in the bench's folder.
fn index(bench: &mut Bench) {
    bench.extension(&[("kernel.cu", KERNEL)]);
    bench.write("pure/setup.py", "");
    bench.shell(
        "for name in tiny pure; do mkdir -p simple/$name; \
         tar czf simple/$name/$name-1.0.tar.gz $name; done",
    );
    for (name, file) in [
        ("tiny", "tiny-1.0.tar.gz"),
        ("pure", "pure-1.0.tar.gz"),
        ("binary", "binary-1.0-cp38-cp38-linux_x86_64.whl"),
    ] {
        bench.write(
            &format!("simple/{name}/index.html"),
            format!("<a href=\"{file}\">{file}</a>"),
        );
    }
    bench.set(
        "PIP_INDEX_URL",
        &format!("file://{}", bench.text_path("simple")),
    );
}

#[test]
fn a_requirements_file_is_sorted_and_its_gpu_extensions_are_built() {
    let mut bench = Bench::new();
    index(&mut bench);
    bench.write(
        "more/base.txt",
        "-r ../requirements.txt\nPure>=0.5,<2\nnvidia_cudnn_cu12==9\ntorch==2.1.0+cu118\n",
    );
    let lines = "\u{feff}# Ours\r\n\
        -r more/base.txt\r\n\
        Tiny[all]==1.0.0+cu118 \\\r\n  --hash=sha256:00  # built\r\n\
        binary\r\n\
        pywin32; sys_platform == 'win32'\r\n";
    bench.write("requirements.txt", lines);
    let run = bench
        .run(&[&["build", "-r", "requirements.txt", "--json"], &OPEN[..]].concat())
        .expect(0);
    assert_eq!(field(&run, "recipe"), ["tiny"]);
    let expected = json!({
        "cuda_only": ["nvidia_cudnn_cu12==9"],
        "from_toolchain": ["torch==2.1.0+cu118"],
        "for_pip": ["Pure>=0.5,<2", "binary", "pywin32; sys_platform == 'win32'"],
        "warnings": ["the hashes in requirements.txt are not checked: pip takes hashes for all \
            packages or for none, and those that are built here have none"],
    });
    assert_eq!(run.json()["requirements"], expected);
    bench
        .build("binary==1.0", &[])
        .refused(2, &["no source archive", "wheels only"]);
}

#[test]
fn requirements_get_the_release_that_pip_would_take_for_the_toolchains_python() {
    let mut bench = Bench::new();
    index(&mut bench);
    bench.shell("cd simple/tiny; for n in 2 3 4; do cp tiny-1.0.tar.gz tiny-$n.0.tar.gz; done");
    let links = "<a href='tiny-1.0.tar.gz'>1</a>\
        <A data-requires-python='&gt;=3.7,<3.9' HREF='tiny-2.0.tar.gz'>2</A>
        <a href=\"tiny-3.0.tar.gz\" data-requires-python=\"&gt;=3.9\">3</a>\
        <a href=\"tiny-4.0.tar.gz\" data-yanked>4</a>";
    bench.write("simple/tiny/index.html", links);
    for (line, pin) in [
        ("tiny", "tiny==2.0"),
        ("tiny==4.0", "tiny==4.0"),
        ("tiny>2", ""),
        (
            "tiny<2; sys_platform == \"linux\" or sys_platform == \"win32\"",
            "tiny==1.0",
        ),
        (
            "tiny==1.0; python_version < '3.9' --hash=sha256:00\n\
             tiny==3.0; python_version >= '3.9'",
            "tiny==1.0",
        ),
        ("tiny; platform_machine == 'arm64'", ""),
    ] {
        bench.write("requirements.txt", line);
        bench
            .run(&["init", "-r", "requirements.txt", "--toolchain", "open"])
            .expect(0);
        assert_eq!(
            bench.shell("grep -so 'tiny==[0-9.]*' tiny.toml || true; rm -f tiny.toml"),
            pin,
            "{line}"
        );
    }
    bench.write("requirements.txt", "tiny");
    let plan = |more: &[&str]| {
        bench.run(
            &[
                &["build", "-r", "requirements.txt", "--dry-run"],
                &OPEN[..],
                more,
            ]
            .concat(),
        )
    };
    assert!(plan(&["--offline"]).expect(0).stdout.contains("1 to build"));
    bench.write("requirements.txt", "tiny; sys_platform = 'linux'");
    plan(&[]).refused(2, &["requirements.txt", "its marker cannot be read"]);
}

#[test]
fn init_keeps_every_key_and_brings_the_patches_along() {
    let bench = Bench::bare();
    bench.write("old/repo/a.hip", "");
    let commit =
        bench.shell("cd old/repo; git init -q; git add .; git commit -qm one; git rev-parse HEAD");
    let patches = [
        ("old/fixes/a.patch", "first\n"),
        ("up.patch", "second\n"),
        ("old/b.patch", "third\n"),
    ];
    patches
        .iter()
        .for_each(|(path, text)| bench.write(path, text));
    bench.write("new/b.patch", "mine");
    let recipe = format!(
        "format = 1\n\
         name = 'all'\n\
         version = '1'\n\
         description = 'd'\n\
         artifact = 'archive'\n\
         gpu-code = false\n\
         needs = ['pocl']
        source = {{ git = '{}', ref = '{commit}', submodules = false, subdirectory = '.', \
            patches = ['fixes/a.patch', '../up.patch', 'b.patch'] }}
        extra-source = [{{ folder = 'x', git = 'https://host.test/x', ref = 'v1', \
            submodules = false }}]
        packages = {{ os = ['make'], python = ['six'] }}
        build = {{ scripts = [['/a.sh', '-b']], env = {{ A = 'b' }}, shims = ['thc'], \
            steps = ['true'] }}
        test = {{ import = ['a'], card = ['b'], doctor = true, \
            check = [{{ name = 'c', run = 'd' }}] }}",
        bench.text_path("old/repo")
    );
    bench.write("old/all.toml", &recipe);
    bench
        .run(&["init", "old/all.toml", "--out", "new"])
        .expect(0);
    let [mut old, mut new] =
        [recipe, bench.shell("cat new/all.toml")].map(|text| text.parse::<toml::Table>().unwrap());
    let [_, names] = [&mut old, &mut new].map(|it| {
        it["source"]
            .as_table_mut()
            .unwrap()
            .remove("patches")
            .unwrap()
    });
    assert_eq!(old, new);
    let text_of = |name: &toml::Value| bench.shell(&format!("cat new/{}", name.as_str().unwrap()));
    assert_eq!(
        names
            .as_array()
            .unwrap()
            .iter()
            .map(text_of)
            .collect::<Vec<_>>(),
        ["first", "second", "third"]
    );
    assert_eq!(bench.shell("cat new/b.patch"), "mine");
    bench.shell("rm -r up.patch old/fixes old/b.patch");
    bench
        .run(&["init", "new/all.toml", "--out", "newer"])
        .expect(0);
}

#[test]
fn init_writes_a_pinned_recipe_that_dcuforge_and_its_schema_take() {
    let mut bench = Bench::bare();
    index(&mut bench);
    let init = [
        "init",
        "tiny==1.0",
        "--build-arg=--a",
        "--os-package",
        "zlib1g-dev",
        "--env",
        "SAY=\"你好\"\\",
    ];
    bench.run(&init).expect(0);
    let text = bench.shell("cat tiny.toml");
    assert!(
        text.starts_with("#:schema")
            && text.contains(&bench.shell("sha256sum simple/tiny/*.gz | cut -c-64")),
        "{text}"
    );
    bench.run(&init).refused(2, &["exists already"]);
    bench
        .run(&["init", "tiny.toml", "--out", "again"])
        .expect(0);
    assert_eq!(bench.shell("cat again/tiny.toml"), text);
    let check = format!(
        "{CHECKOUT}/target/tools/bin/check-jsonschema --schemafile dcuforge-recipe.schema.json"
    );
    bench.shell(&format!(
        "{check} tiny.toml {CHECKOUT}/recipes/*.toml; echo 'step = []' >> tiny.toml; \
         ! {check} tiny.toml"
    ));
}

#[test]
fn python_builds_for_that_interpreter_and_names_its_pip() {
    let bench = Bench::new();
    bench.compile_recipe("python -c 'import sys; assert sys.prefix.endswith(\"my env\")'");
    let script = "python -m venv --without-pip --system-site-packages 'my env'
        dcuforge build tiny.toml --gpu Z100L --python 'my env/bin/python' | tail -1 | \
            tee command | bash
        ls 'my env'/lib/*/site-packages; cat command";
    let said = bench.in_image(&[], script).expect(0).stdout;
    assert!(
        said.contains("compileonly.dist-info") && said.contains("python' -m pip install --no-deps"),
        "{said}"
    );
}
