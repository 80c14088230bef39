def reply(messages):
    import script

    return script.reply(messages)
