//! The check `import`, which every wheel gets.

use crate::support::*;

#[test]
fn a_wheel_with_no_recipe_is_imported() {
    let bench = Bench::new();
    bench.extension(&[("kernel.cu", KERNEL)]);
    for (module, code, result, detail) in [
        ("", 0, "pass", "import torch, tiny"),
        (
            "import absent.part",
            0,
            "unknown",
            "needs the module absent",
        ),
        (
            "from torch import removed",
            0,
            "unknown",
            "needs the module torch, or another version",
        ),
        (
            "raise RuntimeError('No HIP GPUs are available')",
            0,
            "unknown",
            "needs a card",
        ),
        (
            "from . import forgotten",
            1,
            "fail",
            "cannot import name 'forgotten'",
        ),
    ] {
        bench.write("tiny/tiny/__init__.py", module);
        let check = bench.build("tiny", &[]).expect(code).check("import");
        assert!(
            check["result"] == result && check["detail"].as_str().unwrap().contains(detail),
            "{check}"
        );
    }
}
