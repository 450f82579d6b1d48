# The words that the layout and APA references add to an author's text, by language.
# A language model wrote the translations.
terms: [Table, Figure, Equation, Section, Appendix, Contents, References, Abstract, Code, continued,
  Student number, and, other, others, n.d., In, pp., ed., Ed., Eds.]
de:
  terms: [Tabelle, Abbildung, Gleichung, Abschnitt, Anhang, Inhalt, Literatur, Zusammenfassung, Code,
    Fortsetzung, Matrikelnummer, und, weitere, weitere, o. D., In, S., Aufl., Hrsg., Hrsg.]
  numbers: [null, eins, zwei, drei, vier, fünf, sechs, sieben, acht, neun]
es:
  terms: [Tabla, Figura, Ecuación, Sección, Apéndice, Índice, Referencias, Resumen, Código,
    continuación, Número de estudiante, y, más, más, s. f., En, pp., ed., Ed., Eds.]
  numbers: [cero, uno, dos, tres, cuatro, cinco, seis, siete, ocho, nueve]
fr:
  terms: [Tableau, Figure, Équation, Section, Annexe, Table des matières, Références, Résumé, Code,
    suite, Numéro d’étudiant, et, autre, autres, s. d., Dans, p., éd., dir., dir.]
  numbers: [zéro, un, deux, trois, quatre, cinq, six, sept, huit, neuf]
it:
  terms: [Tabella, Figura, Equazione, Sezione, Appendice, Indice, Bibliografia, Riassunto, Codice,
    continua, Matricola, e, altro, altri, s.d., In, pp., ed., A cura di, A cura di]
  numbers: [zero, uno, due, tre, quattro, cinque, sei, sette, otto, nove]
nl:
  terms: [Tabel, Figuur, Vergelijking, Paragraaf, Bijlage, Inhoud, Literatuur, Samenvatting, Code,
    vervolg, Studentnummer, en, andere, andere, z.d., In, pp., ed., Red., Red.]
  numbers: [nul, één, twee, drie, vier, vijf, zes, zeven, acht, negen]
pt:
  terms: [Tabela, Figura, Equação, Seção, Apêndice, Sumário, Referências, Resumo, Código,
    continuação, Número de estudante, e, outro, outros, s.d., Em, pp., ed., Ed., Eds.]
  numbers: [zero, um, dois, três, quatro, cinco, seis, sete, oito, nove]
sv:
  terms: [Tabell, Figur, Ekvation, Avsnitt, Bilaga, Innehåll, Referenser, Sammanfattning, Kod,
    fortsättning, Studentnummer, och, annan, andra, u.å., I, s., uppl., Red., Red.]
  numbers: [noll, ett, två, tre, fyra, fem, sex, sju, åtta, nio]
