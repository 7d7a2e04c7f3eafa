//! How a call is split, and how often that asks the preprocessor.

use super::{Folder, command};
use crate::cuda::{Dialect, one_call_per_source};
use crate::{process, work};
use protocol::{CudaLayer, Plan};

/// Only the preprocessor can tell that this is CUDA.
const WITH_DEAD_BRANCH: &str = "#if 0\n#include <hip/hip_runtime.h>\n#endif\n";

fn project() -> Folder {
    let folder = Folder::new();
    let runs = folder.path("runs");
    let hipcc = format!("#!/bin/sh\necho >> {runs}\nexec clang-19 \"$@\" -nogpulib\n");
    folder.write("hipcc.sh", hipcc);
    folder.shell("install -m 755 hipcc.sh hipcc");
    folder.write("a.cu", WITH_DEAD_BRANCH);
    folder.write("b.cu", "#include <hip/hip_runtime.h>\n");
    work::locate(&folder.path(protocol::LAUNCHER)).unwrap();
    folder
}

/// The dialect of each part of `hipcc ARGUMENTS`, and the runs of the preprocessor.
fn dialects_and_runs(folder: &Folder, arguments: &str) -> (Vec<Dialect>, usize) {
    let runs = folder.write("runs", "");
    let layer = CudaLayer {
        folder: folder.path("layer"),
        facade: Vec::new(),
        lanes: None,
        has_noundef: false,
        lacking_stage: None,
    };
    let plan = Plan {
        cuda_layer: Some(layer),
        shadow: folder.path("shadow"),
        ..Plan::default()
    };
    let line = format!("./hipcc {arguments}").replace("./", &folder.path(""));
    let parts = one_call_per_source(&command(&line), &process::variables(), &plan).unwrap();
    let dialects = parts.into_iter().map(|part| part.dialect).collect();
    (dialects, fs_err::read(runs).unwrap().len())
}

#[test]
fn each_part_comes_with_its_dialect_for_one_run_of_the_preprocessor() {
    use Dialect::{Cuda, Plain};
    let folder = project();
    let found = |arguments| dialects_and_runs(&folder, arguments);
    assert_eq!(found("-c ./a.cu"), (vec![Cuda], 1));
    assert_eq!(found("./a.cu -o ./a"), (vec![Cuda, Plain], 1));
    assert_eq!(found("./b.cu -o ./b"), (vec![Plain], 1));
    assert_eq!(found("-c ./b.cu ./a.cu"), (vec![Plain, Cuda], 2));
    assert_eq!(found("./b.cu ./a.cu -o ./a"), (vec![Plain, Cuda, Plain], 2));
}
