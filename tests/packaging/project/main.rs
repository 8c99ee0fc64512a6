use kafka_xray_capture as _;
use kafka_xray_codec::{AnyRequest, Request, Result, messages::EndTxnRequest};
use kafka_xray_log as _;

fn main() -> Result<()> {
    let body = EndTxnRequest {
        committed: true,
        ..Default::default()
    };
    let frame = Request::new(5, 1, body).encode()?;
    let request = Request::<AnyRequest>::decode(&frame.into())?;
    println!("{}", matches!(request.body, AnyRequest::EndTxn(end) if end.committed));
    Ok(())
}
