//! Has the toolchain's image on the engine: pulled, or made from Debian and conda-forge packages.

use super::probe::unsupported;
use super::{Make, Online, Toolchain};
use crate::data;
use crate::error::{Error, Result};
use crate::model::Target;
use crate::progress::Progress;
use crate::sandbox::{Changes, Command, Engine, ImageFormat, Images, Needs, Sandbox};
use crate::source::store;
use crate::system::{network, process, process_lock::ProcessLock, scratch::Scratch, variable};

/// The image's id, if the engine has it now.
pub fn present_image(engine: &dyn Engine, toolchain: &Toolchain) -> Result<Option<String>> {
    engine
        .images()
        .map_or(Ok(None), |images| images.id_of(&toolchain.image_name()))
}

/// For a build that may make no image. Each release of dcuforge may name the ones that it makes
/// anew.
pub fn or_earlier_image(
    engine: &dyn Engine,
    toolchain: Toolchain,
    progress: &dyn Progress,
) -> Result<Toolchain> {
    let name = toolchain.image_name();
    let latest = toolchain.made_name("latest");
    let Some(images) = engine.images() else {
        return Ok(toolchain);
    };
    if !name.starts_with(&toolchain.made_name(""))
        || images.id_of(&name)?.is_some()
        || images.id_of(&latest)?.is_none()
    {
        return Ok(toolchain);
    }
    progress.note(&format!(
        "the image {name} is not here, so {latest} is used, which another dcuforge made"
    ));
    Ok(Toolchain::ready(
        toolchain.name,
        Some(latest),
        toolchain.scripts,
    ))
}

/// Waits while another build on this machine gets the image.
fn lock_to_get(
    name: &str,
    engine: &dyn Engine,
    images: &dyn Images,
    progress: &dyn Progress,
) -> ProcessLock {
    let message = format!("waiting for another build, which is getting {name}");
    let folder = images.folder().map(|it| it.display().to_string());
    let work = (name, engine.description(), folder);
    ProcessLock::take(&work, || progress.stage(&message))
}

/// The image's id, or None for an engine that uses no images.
pub fn ensure_image(
    engine: &dyn Engine,
    toolchain: &Toolchain,
    targets: &[Target],
    offline: bool,
    progress: &dyn Progress,
) -> Result<Option<String>> {
    let _stage = tracing::info_span!("image").entered();
    let Some(images) = engine.images() else {
        return Ok(None);
    };
    let name = toolchain.image_name();
    if let Some(id) = images.id_of(&name)? {
        return Ok(Some(id));
    }
    if let Some(make) = &toolchain.make {
        let is_accepted = |target: &Target| make.targets.iter().any(|it| it == target.processor());
        if let Some(refused) = targets.iter().find(|target| !is_accepted(target)) {
            return Err(unsupported(&toolchain.name, refused, &make.targets));
        }
    }
    if offline {
        return Err(store::not_fetched(&format!("the image {name}")));
    }
    let _lock = lock_to_get(&name, engine, images, progress);
    match &toolchain.make {
        _ if images.id_of(&name)?.is_some() => {}
        Some(make) => {
            let maker = Maker {
                engine,
                images,
                toolchain,
                make,
                progress,
            };
            maker.make(&name)?;
            images.tag(&name, &toolchain.made_name("latest"))?;
        }
        None => {
            progress.stage(&format!("pulling {name}"));
            images.pull(&name, progress)?;
        }
    }
    images.id_of(&name)
}

const TRIES_TO_SAVE: u32 = 3;

fn count_files(sandbox: &dyn Sandbox) -> Result<u64> {
    let command = Command::script("find /usr /opt 2>/dev/null | wc -l");
    let outcome = process::by_line(|sink| sandbox.exec(&command, sink), |_, _| Ok(()))?;
    Ok(outcome.tail.trim().parse().unwrap_or(0))
}

struct Maker<'a> {
    engine: &'a dyn Engine,
    images: &'a dyn Images,
    toolchain: &'a Toolchain,
    make: &'a Make,
    progress: &'a dyn Progress,
}

impl Maker<'_> {
    /// Steps in a sandbox, not a Containerfile: a build's arguments would keep the mirrors in the
    /// image's history.
    fn make(&self, name: &str) -> Result<()> {
        let base = self.base_image()?;
        self.progress.stage(&format!(
            "making the toolchain {} (once; a few minutes)",
            self.toolchain.name
        ));
        let needs = Needs {
            image: Some(&base),
            network: true,
            changes: Changes::Everything,
            ..Needs::default()
        };
        let sandbox = self.engine.start(&needs)?;
        sandbox.put_files(&data::under("runtime", data::runtime()))?;
        sandbox.put_files(&data::under("make", self.toolchain.files.clone()))?;
        let online = Online::new(&*sandbox, self.progress)?;
        if let Some(program) = network::micromamba() {
            sandbox.put_with(&mut |tarball| {
                tarball.add_path("network/micromamba".as_ref(), &program)
            })?;
        }
        let doing = format!("make the toolchain {}", self.toolchain.name);
        for script in [&self.make.online, &self.make.offline] {
            let command = Command::new(["bash", &sandbox.path(&format!("make/{script}"))]);
            online.run(command, &doing)?;
        }
        let clean_up = Command::new(["rm", "-rf", "network", "make", "runtime"]);
        sandbox.exec(&clean_up, &mut |_, _| Ok(()))?;
        self.save(&*sandbox, name)
    }

    /// Docker on fuse-overlayfs can leave a file out of an image, and say nothing.
    fn save(&self, sandbox: &dyn Sandbox, name: &str) -> Result<()> {
        self.progress.stage("saving the image");
        let made = count_files(sandbox)?;
        let of_saved = Needs {
            image: Some(name),
            ..Needs::default()
        };
        for _ in 0..TRIES_TO_SAVE {
            self.images.snapshot(sandbox, name)?;
            let saved = count_files(&*self.engine.start(&of_saved)?)?;
            if saved >= made {
                return Ok(());
            }
        }
        self.progress.note(&format!(
            "the engine has saved {name} without some files. If one is missed, remove that image"
        ));
        Ok(())
    }

    fn base_image(&self) -> Result<String> {
        let named = variable("DCUFORGE_BASE_IMAGE");
        let bootstrap = named.is_none() && process::find_program("mmdebstrap").is_some();
        let name = if bootstrap {
            format!("dcuforge/debian:{}", self.make.debian)
        } else {
            named.unwrap_or_else(|| self.make.base_image.clone())
        };
        let _lock = lock_to_get(&name, self.engine, self.images, self.progress);
        if self.images.id_of(&name)?.is_some() {
            return Ok(name);
        }
        self.progress
            .stage(&format!("getting a Debian root ({name})"));
        if bootstrap {
            self.bootstrap(&name)?;
        } else {
            let hint = "install mmdebstrap, which needs only a Debian mirror, or name an image in \
                        DCUFORGE_BASE_IMAGE.";
            let pulled = self.images.pull(&name, self.progress);
            pulled.map_err(|error| error.hint(hint))?;
        }
        Ok(name)
    }

    fn bootstrap(&self, name: &str) -> Result<()> {
        let scratch = Scratch::new()?;
        let tar = scratch.join("root.tar");
        let mirror = network::apt_mirror()
            .filter(|mirror| mirror.distribution == "debian")
            .map(|it| it.address);
        // The root must not keep the host's mirror or names.
        let sources = if mirror.is_some() {
            "etc/apt/sources.list"
        } else {
            ""
        };
        let mut command = process::command("mmdebstrap");
        // With no mounts, an interrupted run leaves only files behind.
        command
            .args([
                "--variant=apt",
                "--include=ca-certificates",
                "--skip=chroot/mount",
            ])
            .envs(network::proxies());
        command.arg(format!(
            "--customize-hook=cd \"$1\" && rm -f etc/resolv.conf etc/hostname {sources}"
        ));
        command.arg(&self.make.debian).arg(&tar).args(mirror);
        let show = |_, line: &str| {
            self.progress.output(line);
            Ok(())
        };
        let outcome = process::by_line(|sink| process::run(&mut command, None, sink), show)?;
        if outcome.code != 0 {
            let message = format!("mmdebstrap could not make a Debian root\n{}", outcome.tail);
            let hint = "set DCUFORGE_DEBIAN_MIRROR to a mirror that you reach, or \
                        DCUFORGE_BASE_IMAGE to a Debian image.";
            return Err(Error::environment(message).hint(hint).unless_disk_full());
        }
        self.images.import(&tar, ImageFormat::Root, name)
    }
}
