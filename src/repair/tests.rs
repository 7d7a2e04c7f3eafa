use super::*;
use crate::diagnose::diagnose_text;

const CLASH: &str = "/f/vector_types.h:9:8: error: definition of type 'int3' conflicts with \
                     type alias of the same name\n";
const TYPO: &str = "a.hip:3:1: error: use of undeclared identifier 'lenght'\n";

#[test]
fn a_kinds_remedies_are_tried_in_order_and_then_run_out() {
    let rules = Rules::load(crate::rules::Language::En).unwrap();
    let findings = diagnose_text(&rules, CLASH);
    let mut repairs = Repairs::new(&rules, BTreeSet::new(), Vec::new());
    let mut tried = Vec::new();
    while let [proposal] = &repairs.propose(&findings)[..] {
        tried.push(proposal.applied.fix.to_string());
        assert!(!proposal.cleared_an_error(&findings));
        repairs.keep(proposal, Basis::Log);
        repairs.withdraw(proposal);
    }
    assert_eq!(
        tried,
        [
            "shim rocm-thrust",
            "hide the CUDA facade",
            "add -isystem ${rocm}/include"
        ]
    );
    assert!(repairs.in_force().is_empty());
}

#[test]
fn a_fix_helped_even_when_another_error_shows() {
    let rules = Rules::load(crate::rules::Language::En).unwrap();
    let repairs = Repairs::new(&rules, BTreeSet::new(), Vec::new());
    let proposals = repairs.propose(&diagnose_text(&rules, CLASH));
    assert!(proposals[0].cleared_an_error(&diagnose_text(&rules, TYPO)));
}

#[test]
fn a_source_bug_blocks_only_when_nothing_known_came_before_it() {
    let rules = Rules::load(crate::rules::Language::En).unwrap();
    let repairs = Repairs::new(&rules, BTreeSet::new(), Vec::new());
    let typo_first = diagnose_text(&rules, &[TYPO, CLASH].concat());
    let clash_first = diagnose_text(&rules, &[CLASH, TYPO].concat());
    assert!(repairs.blocker(&typo_first).is_some());
    assert!(repairs.blocker(&clash_first).is_none());
}

#[test]
fn the_platform_is_set_only_where_hipcc_may_have_called_nvcc() {
    let rules = Rules::load(crate::rules::Language::En).unwrap();
    let fixes = |log: &str| first_fixes(&rules, &diagnose_text(&rules, log)[0]);
    let refusal = "nvcc fatal   : Unknown option '-fPIC'";
    for log in [
        refusal,
        "nvcc fatal   : Value 'gfx906' is not defined for option 'gpu-architecture'\r\nmake: ***",
        "sh: 1: /usr/local/cuda/bin/nvcc: not found",
    ] {
        assert_eq!(fixes(log), ["set HIP_PLATFORM=amd"], "{log}");
    }
    let with_advice = format!("{refusal}. The host compiler's options follow -Xcompiler\n");
    assert_eq!(fixes(&with_advice), [""; 0]);
}
