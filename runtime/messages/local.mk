libruntime_a_SOURCES += \
	runtime/messages/message_queue.c runtime/messages/message_queue.h \
	runtime/messages/rings.c runtime/messages/rings.h

check_PROGRAMS += testsuite/unit/message_queue
TESTS += testsuite/unit/message_queue
testsuite_unit_message_queue_LDADD = libruntime.a libcommon.a $(CMOCKA_LIBS)
