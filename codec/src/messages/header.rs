use crate::{Str, schema::Versions};

structure! {
    /// What precedes a request's body.
    RequestHeader {
        /// Names the API.
        api_key: i16 = ["apiKey"],
        /// The version of the body, and of the response.
        api_version: i16 = ["apiVersion"],
        /// Chosen by the client, and repeated in the response.
        correlation_id: i32 = ["correlationId"],
        /// Keeps its int16 length in flexible versions, so that any broker can read who is asking.
        client_id: Option<Str> = [
            "clientId".versions(Versions::since(1)).nullable(Versions::since(1)).never_compact().ignorable()
        ],
    }
}
message!(RequestHeader, Versions::between(0, 2), flexible Versions::since(2));

structure! {
    /// What precedes a response's body.
    ResponseHeader {
        /// Names the request that this answers.
        correlation_id: i32 = ["correlationId"],
    }
}
message!(ResponseHeader, Versions::between(0, 1), flexible Versions::since(1));
