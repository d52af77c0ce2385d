"""Small trees whose tests are short weighted sums of columns."""
