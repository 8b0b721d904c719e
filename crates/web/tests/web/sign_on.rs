//! Single sign-on, against a provider on loopback that checks what a real one checks.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use connect::http::Response;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::client::text;
use crate::site::{Site, mock};

type Fields = HashMap<String, String>;

/// The codes not yet redeemed, each with the request that it answers and the claims that it stands for.
type Codes = Arc<Mutex<HashMap<String, (Fields, Value)>>>;

struct Provider {
    issuer: String,
    codes: Codes,
}

fn redeem(codes: &Codes, headers: &HeaderMap, form: &Fields) -> Option<String> {
    let (asked, claims) = codes.lock().unwrap().remove(&form["code"])?;
    let is_sound = headers["authorization"] == format!("Basic {}", STANDARD.encode("close:made%3Dup"))
        && asked["code_challenge"] == URL_SAFE_NO_PAD.encode(Sha256::digest(&form["code_verifier"]))
        && asked["redirect_uri"] == form["redirect_uri"];
    is_sound
        .then(|| json!({ "id_token": format!("e30.{}.c2ln", URL_SAFE_NO_PAD.encode(claims.to_string())) }).to_string())
}

impl Provider {
    fn start() -> (Self, Site) {
        let codes = Codes::default();
        let held = codes.clone();
        let token = async move |headers: HeaderMap, form: String| {
            redeem(&held, &headers, &serde_urlencoded::from_str(&form).unwrap()).ok_or(StatusCode::BAD_REQUEST)
        };
        let issuer = mock(|url| {
            let (authorize, redeem) = (format!("{url}/authorize"), format!("{url}/token"));
            let discovery = json!({ "issuer": url, "authorization_endpoint": authorize, "token_endpoint": redeem });
            let router = axum::Router::new().route("/.well-known/openid-configuration", get(discovery.to_string()));
            router.route("/token", post(token))
        });
        let client = tieout_web::Provider {
            issuer: issuer.clone(),
            client_id: "close".into(),
            client_secret: Some("made=up".into()),
        };
        (Self { issuer, codes }, Site::serving(tempfile::tempdir().unwrap(), Some(client)))
    }

    /// A browser's whole trip. `changes` replace claims of the ID token, or the `state` that it comes back with.
    fn sign_on(&self, site: &Site, invitation: &str, changes: Value) -> Response {
        let begun = site.stranger().send("POST /api/login/sso", json!({ "invitation": invitation }).to_string());
        let url: Value = serde_json::from_slice(&begun.body).unwrap();
        let query = text(&url["url"]).strip_prefix(&format!("{}/authorize?", self.issuer)).unwrap();
        let asked: Fields = serde_urlencoded::from_str(query).unwrap();
        let expiry = jiff::Timestamp::now().as_second() + 300;
        let mut claims =
            json!({ "iss": self.issuer, "sub": "7", "aud": "close", "exp": expiry, "nonce": asked["nonce"] });
        claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let back = format!("GET /login/sso?code=c&state={}", changes["state"].as_str().unwrap_or(&asked["state"]));
        self.codes.lock().unwrap().insert("c".into(), (asked, claims));
        site.stranger().keeping(&begun).send(&back, "")
    }
}

#[test]
fn an_invitation_ties_a_user_to_the_provider() {
    let (provider, site) = Provider::start();
    let invitation = site.operator().invite("Ben");
    assert_eq!(provider.sign_on(&site, "", json!({})).header("location"), Some("/login?failed=stranger"));
    for invitation in [invitation.as_str(), ""] {
        let ben = site.stranger().keeping(&provider.sign_on(&site, invitation, json!({})));
        assert_eq!(ben.get("/api/session")["name"], "Ben");
    }
    let namesake = provider.sign_on(&site, "", json!({ "sub": "8", "name": "Ben" }));
    assert_eq!(namesake.header("location"), Some("/login?failed=stranger"));
    assert_eq!(site.stranger().status("POST /api/login", json!({ "name": "Ben", "password": "" })), 403);
}

#[test]
fn a_token_for_anything_else_signs_nobody_in() {
    let (provider, site) = Provider::start();
    provider.sign_on(&site, &site.operator().invite("Ben"), json!({}));
    assert_eq!(provider.sign_on(&site, "", json!({ "aud": ["close"] })).header("location"), Some("/"));
    let wrong = [
        json!({ "iss": "https://elsewhere.example" }),
        json!({ "aud": "another" }),
        json!({ "aud": ["close", "another"] }),
        json!({ "exp": 1 }),
        json!({ "nonce": "old" }),
        json!({ "state": "another" }),
    ];
    for change in wrong {
        assert_eq!(
            provider.sign_on(&site, "", change.clone()).header("location"),
            Some("/login?failed=sso"),
            "{change}"
        );
    }
}
