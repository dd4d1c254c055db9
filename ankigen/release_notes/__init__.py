"""Release notes in Markdown, for learners.

comparison       loads the previous and the current release as lock records
git_history      reads locks from git revisions and tags
package_records  describes the notes of a package as lock records
summary          template variables for what changed
edits            the Markdown for one note or one edit
field_texts      splits the text of a record into its fields
word_diff        marks the changed words of a field
quoting          keeps users' text text, and names media files
searches         the Anki searches that select notes and cards
manual_steps     template variables for what an import cannot do
moves            renamed decks, and searches for moved notes
document         renders the template within the size limit
checks           warnings about the comparison
"""
