libtranslator_a_SOURCES += \
	translator/language_server/analysis.c translator/language_server/analysis.h \
	translator/language_server/completion.c \
	translator/language_server/cursor.c translator/language_server/cursor.h \
	translator/language_server/meaning.c \
	translator/language_server/positions.c translator/language_server/positions.h \
	translator/language_server/requests.h \
	translator/language_server/server.c translator/language_server/server.h
