//! The OpenAPI document, written from the operations themselves.

use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use crate::Shared;
use crate::operation::{Access, Operation, Takes};

const ABOUT: &str = "Everything that the pages do. Amounts are decimal strings, and in an entry a debit is positive. \
    A list comes as `{total, offset, limit, rows}`. Without an API token, a change needs the `x-tieout` header.";

const REFUSALS: &str = "400 malformed, 401 not signed in, 403 not allowed, 404 not found, 409 changed meanwhile, \
    413 too large, 422 against a rule, 429 too many wrong passwords";

pub fn document(shared: &Shared) -> Value {
    let mut paths = json!({});
    for operation in shared.operations.iter().filter(|operation| operation.path.starts_with("/api/")) {
        paths[operation.path][operation.method.as_str().to_lowercase()] = describe(operation);
    }
    let refusal = json!({
        "type": "object",
        "required": ["error"],
        "properties": { "error": { "type": "string" }, "problems": { "type": "array", "items": { "type": "object" } } },
    });
    json!({
        "openapi": "3.1.0",
        "info": { "title": "tieout", "version": env!("CARGO_PKG_VERSION"), "description": ABOUT },
        "servers": [{ "url": shared.url }],
        "security": [{ "token": [] }],
        "paths": paths,
        "components": {
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
            "responses": {
                "refusal": { "description": REFUSALS, "content": { "application/json": { "schema": refusal } } },
            },
        },
    })
}

fn describe(operation: &Operation) -> Value {
    let mut generator = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true).into_generator();
    let input = (operation.input)(&mut generator).to_value();
    let name = operation.path.trim_start_matches("/api").replace(['/', '-', '.'], "_");
    let mut described = json!({
        "operationId": operation.method.as_str().to_lowercase() + &name,
        "summary": operation.summary,
        "parameters": parameters(operation, &input),
        "responses": {
            "200": { "description": operation.summary, "content": { operation.gives: {} } },
            "default": { "$ref": "#/components/responses/refusal" },
        },
    });
    match operation.takes {
        Takes::Nothing => {}
        Takes::Json => described["requestBody"] = json!({ "content": { "application/json": { "schema": input } } }),
        Takes::File => described["requestBody"] = json!({ "content": { "application/octet-stream": {} } }),
    }
    if operation.access == Access::Anyone {
        described["security"] = json!([]);
    }
    described
}

fn parameters(operation: &Operation, input: &Value) -> Vec<Value> {
    let text = |description| json!({ "type": "string", "description": description });
    let scope = [
        ("company", text("The company's key. It may be left out by someone who can see only one.")),
        ("period", text("The month, such as 2026-03. By default, the one closed last.")),
    ];
    let scope = scope.iter().map(|(name, schema)| (*name, schema)).filter(|_| operation.access == Access::Member);
    let own = input["properties"].as_object().filter(|_| operation.takes != Takes::Json).into_iter().flatten();
    let is_required = |name: &str| input["required"].as_array().is_some_and(|names| names.iter().any(|it| it == name));
    let all = scope.chain(own.map(|(name, schema)| (name.as_str(), schema)));
    all.map(|(name, schema)| json!({ "name": name, "in": "query", "required": is_required(name), "schema": schema }))
        .collect()
}
