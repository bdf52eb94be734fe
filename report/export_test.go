package report

type Document = document
