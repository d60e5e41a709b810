package com.example;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Has four faults on purpose. Add it in a pull request to see the bot find them, with no key. */
public class TechDebtDemo {
    private static final String DB_PASSWORD = "Zt7-demo9Qx-41vLmw-8Kp2";

    public String connectionProperties(String user) {
        return "user=" + user + ";password=" + DB_PASSWORD;
    }

    public int nicknameLength(String nickname) {
        if (nickname == null) {
            return nickname.length();
        }
        return nickname.trim().length();
    }

    public void save(Path file, String text) {
        try {
            Files.writeString(file, text);
        } catch (IOException e) {
        }
    }

    public boolean isAdministrator(String role) {
        return role == "admin";
    }
}
