/ Reading files: nine mixed columns, a hundred columns, long quoted text, and strings that are all different.
/ The driver sets each name to a path.
row.mixed_csv:{read mixed_csv}
row.mixed_parquet:{read mixed_parquet}
row.wide_csv:{read wide_csv}
row.wide_parquet:{read wide_parquet}
row.quoted_csv:{read quoted_csv}
row.unique_csv:{read unique_csv}
row.unique_parquet:{read unique_parquet}
