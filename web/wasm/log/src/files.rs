//! JavaScript's side of reading and writing.

use js_sys::{Promise, Uint8Array, futures::JsFuture};
use kafka_xray_codec::{Error, ErrorKind};
use kafka_xray_log::{DumpOutput, FileInfo, Files};
use kafka_xray_wasm_support::Thrown;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    pub type Reader;
    #[wasm_bindgen(method, getter)]
    fn paths(this: &Reader) -> Vec<String>;
    #[wasm_bindgen(method, getter)]
    fn sizes(this: &Reader) -> Vec<f64>;
    #[wasm_bindgen(method, js_name = read)]
    fn fetch(this: &Reader, file: usize, position: f64, length: usize) -> Promise;

    pub type Output;
    #[wasm_bindgen(method, js_name = out)]
    fn write_out(this: &Output, text: Uint8Array) -> Promise;
    #[wasm_bindgen(method, js_name = err)]
    fn write_err(this: &Output, text: &str) -> Promise;
}

/// One of our errors, or whatever the caller's own code threw.
pub struct Failure(pub(crate) JsValue);

impl From<Thrown> for Failure {
    fn from(thrown: Thrown) -> Self {
        Self(thrown.into())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Thrown::from(error).into()
    }
}

impl From<Failure> for JsValue {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

async fn settled(promise: Promise) -> Result<JsValue, Failure> {
    JsFuture::from(promise).await.map_err(Failure)
}

impl Files for Reader {
    type Error = Failure;

    fn list(&self) -> Vec<FileInfo> {
        let files = self.paths().into_iter().zip(self.sizes());
        files
            .map(|(path, size)| FileInfo {
                path,
                size: size as u64,
            })
            .collect()
    }

    async fn read(&self, file: usize, position: u64, buffer: &mut [u8]) -> Result<(), Failure> {
        let bytes = settled(self.fetch(file, position as f64, buffer.len())).await?;
        let bytes: Uint8Array = bytes.unchecked_into();
        if bytes.length() as usize != buffer.len() {
            let path = self.paths().into_iter().nth(file).unwrap_or_default();
            let message =
                format!("{path} has become shorter since it was opened; read a copy instead");
            return Err(Error::new(ErrorKind::Truncated, message).into());
        }
        bytes.copy_to(buffer);
        Ok(())
    }
}

impl DumpOutput<Failure> for Output {
    async fn out(&mut self, text: &str) -> Result<(), Failure> {
        settled(self.write_out(text.as_bytes().into()))
            .await
            .map(drop)
    }

    async fn err(&mut self, text: &str) -> Result<(), Failure> {
        settled(self.write_err(text)).await.map(drop)
    }
}
