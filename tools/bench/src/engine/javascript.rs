//! Node, Bun and Firefox. Each runs `js/runner.mjs`, which takes orders over HTTP on loopback.

use std::fs::{self, File};
use std::net::TcpListener;
use std::process::{Child, Command};
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;
use socket2::SockRef;
use tempfile::TempDir;
use test_support::repository::in_repository;
use test_support::tools;
use tiny_http::{Header, Request, Response, Server};

use super::v8::Tier;
use super::{Checksum, Engine, Program, Sample, Stopwatch, driver};

const RUNNER: &str = "tools/bench/src/js/runner.mjs";

/// How often to look whether a silent host has died.
const PATIENCE: Duration = Duration::from_millis(200);

pub struct JavaScriptHost {
    process: Child,
    server: Server,
    /// Holds the host's log, and Firefox's profile.
    scratch: TempDir,
    /// The request by which the runner asks for its next order.
    waiting: Option<Request>,
}

#[derive(Serialize)]
#[serde(tag = "order", rename_all = "lowercase")]
enum Order<'a> {
    Load { driver: Vec<u8>, programs: &'a [Program<'a>] },
    Checksums,
    Time { samples: &'a [Sample] },
}

impl JavaScriptHost {
    /// Runs on `node`, which may be an emulated one.
    pub fn v8(mut node: Command) -> Result<Self> {
        node.args(Tier::Optimizing.flags()).arg(in_repository(RUNNER));
        Self::start(node, tempfile::tempdir()?)
    }

    pub fn bun() -> Result<Self> {
        let mut bun = tools::BUN.command()?;
        // The optimizing tier cannot be forced. These make it take over during the warm-up.
        bun.env("BUN_JSC_useConcurrentJIT", "0")
            .env("BUN_JSC_thresholdForOMGOptimizeAfterWarmUp", "1000")
            .env("DO_NOT_TRACK", "1")
            .arg(in_repository(RUNNER));
        Self::start(bun, tempfile::tempdir()?)
    }

    pub fn firefox() -> Result<Self> {
        let profile = tempfile::tempdir()?;
        let preferences = include_str!("../js/firefox-preferences.js");
        fs::write(profile.path().join("user.js"), preferences)?;
        let mut firefox = tools::FIREFOX.command()?;
        firefox
            .env("HOME", profile.path())
            .env("MOZ_CRASHREPORTER_DISABLE", "1")
            // Without this, a release build ignores the preference that turns remote settings off.
            .env("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1")
            .args(["--headless", "--no-remote", "--profile"])
            .arg(profile.path());
        Self::start(firefox, profile)
    }

    /// Starts `host` with the server's address as its last argument.
    fn start(mut host: Command, scratch: TempDir) -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        // Else each order waits 40 ms for a delayed acknowledgement.
        SockRef::from(&listener).set_tcp_nodelay(true)?;
        let server = Server::from_listener(listener, None).map_err(|error| anyhow!(error))?;
        let log = File::create(scratch.path().join("log"))?;
        host.arg(format!("http://{}/", server.server_addr()));
        let mut host =
            Self { process: host.stdout(log.try_clone()?).stderr(log).spawn()?, server, scratch, waiting: None };
        host.answer::<()>()?;
        Ok(host)
    }

    fn order<T: DeserializeOwned>(&mut self, order: &Order) -> Result<T> {
        let request = self.waiting.take().expect("every answer asks for more");
        respond(request, "application/json", &serde_json::to_string(order)?)?;
        self.answer()
    }

    fn answer<T: DeserializeOwned>(&mut self) -> Result<T> {
        loop {
            let Some(mut request) = self.server.recv_timeout(PATIENCE)? else {
                if let Some(status) = self.process.try_wait()? {
                    let log = fs::read_to_string(self.scratch.path().join("log"))?;
                    bail!("the engine ended with {status}:\n{log}");
                }
                continue;
            };
            if request.url() == "/next" {
                let body = std::io::read_to_string(request.as_reader())?;
                self.waiting = Some(request);
                let answer: Result<T, String> = serde_json::from_str(&body)?;
                return answer.map_err(|error| anyhow!(error));
            }
            let runner = fs::read_to_string(in_repository(RUNNER))?;
            let page = format!("<!doctype html><script type=module>{runner}</script>");
            respond(request, "text/html", &page)?;
        }
    }
}

fn respond(request: Request, media_type: &str, body: &str) -> Result<()> {
    let header = Header::from_bytes("Content-Type", media_type).expect("media types are ASCII");
    Ok(request.respond(Response::from_string(body).with_header(header))?)
}

impl Engine for JavaScriptHost {
    fn load(&mut self, programs: &[Program]) -> Result<()> {
        let driver = driver::module()?;
        self.order(&Order::Load { driver, programs })
    }

    fn checksums(&mut self) -> Result<Vec<Checksum>> {
        self.order(&Order::Checksums)
    }
}

impl Stopwatch for JavaScriptHost {
    fn time(&mut self, samples: &[Sample]) -> Result<Vec<f64>> {
        self.order(&Order::Time { samples })
    }
}

impl Drop for JavaScriptHost {
    fn drop(&mut self) {
        // Either fails only if the process is gone already.
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
