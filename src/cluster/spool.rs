//! The shared folder in which the jobs find their job files and dcuforge itself, and leave their
//! logs.

use super::job_file::{ENDING, JobFile, Place, SECRETS};
use super::slurm;
use crate::error::Result;
use crate::model::Secrets;
use crate::pipeline::SharedClaims;
use crate::system::scratch::{publish, publish_copy, remove_tree};
use crate::system::{digest, file_name};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// The names of the results, for as long as any job may still publish one.
const CLAIMS: &str = "claims";

pub struct Spool {
    folder: PathBuf,
    program: PathBuf,
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

/// The arrays' folders and the copies of dcuforge. Someone may have put other files beside them.
fn own_entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let name = regex::Regex::new(r"^dcuforge-([0-9a-f]{12}|.+-[A-Za-z0-9]{6})$").expect("valid");
    entries(folder)
        .filter(move |path| name.is_match(&path.file_name().unwrap_or_default().to_string_lossy()))
}

impl Spool {
    /// Also returns the job files of jobs whose end nobody has seen. What has none left is cleared
    /// away.
    pub fn open(state: &Path) -> Result<(Self, Vec<(Place, JobFile)>)> {
        let folder = state.join("slurm");
        fs_err::create_dir_all(&folder)?;
        // Jobs run what lies here.
        fs_err::set_permissions(&folder, PermissionsExt::from_mode(0o700))?;
        let mut left = Vec::new();
        for array in own_entries(&folder).filter(|it| it.is_dir()) {
            let read = |path: PathBuf| {
                let index = path
                    .file_name()?
                    .to_str()?
                    .strip_suffix(&format!(".{ENDING}"))?
                    .parse()
                    .ok()?;
                let job_file = JobFile::read(&path).ok()?;
                Some((
                    Place {
                        folder: array.clone(),
                        index,
                        step: job_file.step,
                    },
                    job_file,
                ))
            };
            let before = left.len();
            left.extend(entries(&array).filter_map(read));
            if left.len() == before {
                let _ = remove_tree(&array);
            }
        }
        // Jobs run a copy, since the nodes may not see this one, and it may be replaced while they
        // wait.
        let own = Path::new("/proc/self/exe");
        let program = folder.join(format!("dcuforge-{}", &digest::of_file(own)?[..12]));
        if left.is_empty() {
            for path in own_entries(&folder).filter(|it| *it != program) {
                let _ = std::fs::remove_file(path);
            }
            let _ = remove_tree(&folder.join(CLAIMS));
        }
        if !program.exists() {
            publish_copy(own, &program)?;
        }
        publish(&folder.join("job.sh"), |part| {
            fs_err::write(part, include_str!("job.sh"))
        })?;
        Ok((Self { folder, program }, left))
    }

    pub fn claims_of(&self, cell: &str) -> SharedClaims {
        SharedClaims {
            folder: self.folder.join(CLAIMS),
            claimant: cell.into(),
        }
    }

    /// Writes the job files of a new array.
    pub fn write(
        &self,
        recipe: &str,
        job_files: &[JobFile],
        secrets: &mut Secrets,
    ) -> Result<Vec<Place>> {
        let prefix = format!(
            "dcuforge-{}-",
            file_name(recipe).replace(|it: char| !it.is_ascii(), "_")
        );
        let folder = tempfile::Builder::new()
            .prefix(&prefix)
            .tempdir_in(&self.folder)?
            .keep();
        let write = |(index, job_file): (usize, &JobFile)| {
            let place = Place {
                folder: folder.clone(),
                index,
                step: job_file.step,
            };
            job_file.write(&place.file(ENDING), secrets).map(|()| place)
        };
        job_files.iter().enumerate().map(write).collect()
    }

    /// Returns the array's id. It starts once the arrays `after` have ended, however they did.
    pub fn submit(
        &self,
        places: &[Place],
        request: &[String],
        after: &[&str],
        secrets: &Secrets,
    ) -> Result<String> {
        let folder = &places[0].folder;
        let text = |path: &Path| path.display().to_string();
        let mut args = vec![
            "--parsable".into(),
            "--export=ALL".into(),
            "--requeue".into(),
            // Or a second run would wipe the log of the first.
            "--open-mode=append".into(),
            "--nodes=1".into(),
        ];
        args.extend_from_slice(request);
        args.extend([
            format!("--job-name={}", places[0].in_queue().0),
            format!("--array=0-{}", places.len() - 1),
            format!("--output={}/%a.log", text(folder).replace('%', "%%")),
        ]);
        if !after.is_empty() {
            args.push(format!("--dependency=afterany:{}", after.join(":")));
        }
        args.extend([
            text(&self.folder.join("job.sh")),
            text(&self.program),
            text(folder),
        ]);
        slurm::submit(&args, &[(SECRETS, secrets.exposed())])
    }

    /// For Ctrl-C: cancels the jobs of every job file here.
    pub fn cancelling(&self) -> impl FnOnce() -> Result<()> + use<> {
        let folder = self.folder.clone();
        move || {
            let is_ours =
                |name: &String| name.starts_with("dcuforge-") && folder.join(name).is_dir();
            let active = slurm::queue()?
                .into_iter()
                .filter(|((name, _), it)| it.is_active() && is_ours(name));
            let ids: std::collections::BTreeSet<_> =
                active.map(|(_, element)| element.array_id).collect();
            slurm::cancel(ids.into_iter().collect())?;
            let files = own_entries(&folder).flat_map(|array| entries(&array));
            for file in files.filter(|it| it.extension().is_some_and(|it| it == ENDING)) {
                let _ = std::fs::remove_file(file);
            }
            Ok(())
        }
    }
}
