mod books_hold;
mod grader;
