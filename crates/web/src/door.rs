//! The way in for every request. No body is read before its sender is known, but for signing in.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::{ConnectInfo, Request, State};
use axum::http::header::CONTENT_LENGTH;
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::response::Response;

use crate::auth::Caller;
use crate::call::Call;
use crate::operation::Access;
use crate::reply::{Refusal, Reply, Result};
use crate::{Shared, assets, guard};

const BODY_TIME: Duration = Duration::from_secs(600);

pub async fn answer(
    State(shared): State<Arc<Shared>>,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    request: Request,
) -> Response {
    let (request, body) = request.into_parts();
    let Reply(mut response) = route(shared, client, request, body).await.unwrap_or_else(Reply::from);
    guard::seal(response.headers_mut());
    response
}

async fn route(shared: Arc<Shared>, client: SocketAddr, request: Parts, body: Body) -> Result {
    guard::check_host(&request, &shared.url)?;
    let (site, headers) = (shared.clone(), request.headers.clone());
    let caller = blocking(move || Ok(site.auth.caller(&headers)?)).await?;
    let found = shared.operations.iter().position(|it| it.path == request.uri.path() && it.method == request.method);
    let Some(place) = found else { return not_an_operation(&request, caller.as_ref()) };
    let operation = &shared.operations[place];
    admit(operation.access, caller.as_ref())?;
    guard::check_intent(&request, &shared.url)?;
    let body = read(&request, body, operation.most_bytes).await?;
    blocking(move || {
        let call = Call::new(shared.clone(), caller.unwrap_or_default(), client.ip(), request, body)?;
        (shared.operations[place].run)(&call)
    })
    .await
}

fn admit(access: Access, caller: Option<&Caller>) -> Result<()> {
    match (access, caller) {
        (Access::Anyone, _) => Ok(()),
        (_, None) => Err(Refusal::unknown("sign in, or send an API token")),
        (Access::Admin, Some(caller)) if !caller.is_admin => Err(Refusal::forbidden("only a site admin can do this")),
        _ => Ok(()),
    }
}

fn not_an_operation(request: &Parts, caller: Option<&Caller>) -> Result {
    let path = request.uri.path();
    let is_for_page = matches!(request.method, Method::GET | Method::HEAD) && !path.starts_with("/api/");
    match assets::find(path, caller.is_some()).filter(|_| is_for_page) {
        Some(asset) => Ok(asset),
        None if is_for_page && caller.is_none() => {
            let wanted = serde_urlencoded::to_string([("next", request.uri.to_string())]).unwrap_or_default();
            Ok(Reply::redirect(&format!("/login?{wanted}")))
        }
        None => admit(Access::Person, caller).and(Err(Refusal::missing("there is no such page or operation"))),
    }
}

async fn read(request: &Parts, body: Body, most_bytes: usize) -> Result<Bytes> {
    let too_large = || Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, format!("send at most {most_bytes} bytes, whole"));
    let stated = guard::header(&request.headers, CONTENT_LENGTH).and_then(|length| length.parse::<usize>().ok());
    if stated.is_some_and(|length| length > most_bytes) {
        return Err(too_large());
    }
    let read = tokio::time::timeout(BODY_TIME, axum::body::to_bytes(body, most_bytes)).await;
    read.map_err(|_| Refusal::new(StatusCode::REQUEST_TIMEOUT, "the request took too long"))?.map_err(|_| too_large())
}

/// The stores block, and the PostgreSQL client must not run on the async thread at all.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let failed = |_| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, "tieout failed; its terminal says where");
    tokio::task::spawn_blocking(work).await.map_err(failed)?
}
