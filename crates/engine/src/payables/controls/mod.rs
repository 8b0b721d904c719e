//! One control, or two that share their arithmetic, in each file.

pub mod bank_details;
pub mod booked_rates;
pub mod duplicate_bills;
pub mod exchange;
pub mod known_orders;
pub mod known_vendors;
pub mod late_bills;
pub mod line_totals;
pub mod order_match;
pub mod payment_trace;
pub mod payments;
pub mod received_not_billed;
pub mod regular_bills;
pub mod self_approval;
pub mod split_payments;
pub mod tie_out;
pub mod unusual_spend;
