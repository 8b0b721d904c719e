//! The signed token with which NetSuite's client-credentials grant is asked for.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use rustls::SignatureScheme;
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use serde_json::json;

use super::{Error, Registration, Result};

const LIFE_SECONDS: i64 = 600;

/// A JWT for `audience`: ES256 with a P-256 key, PS256 with an RSA key.
pub fn signed(registration: &Registration, audience: &str) -> Result<String> {
    let now = jiff::Timestamp::now().as_second();
    let claims = json!({
        "iss": registration.client_id, "scope": "rest_webservices", "aud": audience, "iat": now, "exp": now + LIFE_SECONDS,
    });
    let unsigned = |algorithm: &str| {
        let header = json!({ "typ": "JWT", "alg": algorithm, "kid": registration.certificate_id });
        format!("{}.{}", BASE64.encode(header.to_string()), BASE64.encode(claims.to_string()))
    };
    let sign = || {
        let (key, random) = (PrivateKeyDer::from_pem_slice(registration.secret.as_bytes()).ok()?, SystemRandom::new());
        if let Ok(pair) = EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, key.secret_der(), &random) {
            let text = unsigned("ES256");
            return Some((BASE64.encode(pair.sign(&random, text.as_bytes()).ok()?), text));
        }
        let rsa = rustls::crypto::ring::sign::any_supported_type(&key).ok()?;
        let text = unsigned("PS256");
        Some((BASE64.encode(rsa.choose_scheme(&[SignatureScheme::RSA_PSS_SHA256])?.sign(text.as_bytes()).ok()?), text))
    };
    let unfit = "the private key must be an unencrypted PEM file that holds an RSA key, or a P-256 key as PKCS#8";
    sign().map(|(signature, text)| format!("{text}.{signature}")).ok_or_else(|| Error(unfit.into()))
}
