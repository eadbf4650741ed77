//! Builds the HTTP clients. The npm command runs this binary, so it trusts the certificates that Node.js would.

use mcp_storybook_core::SERVER_NAME;
use reqwest::{Certificate, Client, ClientBuilder, Result};
use webpki_root_certs::TLS_SERVER_ROOT_CERTS;

fn create_builder() -> ClientBuilder {
    Client::builder().user_agent(SERVER_NAME).redirect(reqwest::redirect::Policy::none())
}

/// Like Node.js, ignores a file that cannot be read.
fn read_extra_certificates() -> Option<Vec<Certificate>> {
    Certificate::from_pem_bundle(&std::fs::read(std::env::var_os("NODE_EXTRA_CA_CERTS")?).ok()?).ok()
}

/// Loads no certificates, which takes milliseconds.
pub fn build_plain_client() -> Result<Client> {
    create_builder().tls_certs_only([]).build()
}

/// Uses Mozilla's root certificates if the system has none, as in a slim container image.
pub fn build_tls_client() -> Result<Client> {
    let extra_certificates = read_extra_certificates().unwrap_or_default();
    // The build fails only if there is no certificate at all, so the system's are tested without the extra ones.
    match create_builder().build() {
        Ok(client) if extra_certificates.is_empty() => Ok(client),
        Ok(_) => create_builder().tls_certs_merge(extra_certificates).build().or_else(|_| create_builder().build()),
        Err(_) => {
            let roots = || TLS_SERVER_ROOT_CERTS.iter().filter_map(|root| Certificate::from_der(root).ok());
            let client = create_builder().tls_certs_only(roots().chain(extra_certificates)).build();
            client.or_else(|_| create_builder().tls_certs_only(roots()).build())
        }
    }
}
